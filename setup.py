from setuptools import find_packages, setup

# Left to itself, setuptools would take src/, which holds the Cython kernels, for the package root.
setup(packages=find_packages(include=["fastml", "fastml.*"]), cmake_source_dir=".")
