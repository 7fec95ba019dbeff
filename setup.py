import os

from setuptools import find_packages, setup

# pip compiles from nothing each time, so the Makefile builds the kernels in a folder that it keeps.
kernels = {} if os.environ.get("FASTML_SKIP_KERNELS") else {"cmake_source_dir": "."}

# Left to itself, setuptools would take src/, which holds the Cython kernels, for the package root.
setup(packages=find_packages(include=["fastml", "fastml.*"]), **kernels)
