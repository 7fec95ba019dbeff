cmake_minimum_required(VERSION 3.20...4.0)
project(fastml LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_subdirectory(cpp)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

add_library(fastml_python STATIC cpp/bindings/python.cpp)
target_link_libraries(fastml_python PUBLIC fastml_kernels pybind11::module)

pybind11_add_module(native NO_EXTRAS
  cpp/bindings/module.cpp
  cpp/bindings/neighbors.cpp
  cpp/bindings/searches.cpp
  cpp/bindings/sparse_neighbors.cpp
  cpp/bindings/tree.cpp
  cpp/bindings/words.cpp)
target_link_libraries(native PRIVATE fastml_python)

# Modules of their own, so that importing fastml loads neither.
pybind11_add_module(text NO_EXTRAS cpp/bindings/text.cpp)
target_link_libraries(text PRIVATE fastml_text fastml_python)
pybind11_add_module(play NO_EXTRAS cpp/bindings/play.cpp)
target_link_libraries(play PRIVATE fastml_play fastml_python)

install(TARGETS native text play DESTINATION fastml/_kernels)

file(GLOB cython_headers CONFIGURE_DEPENDS src/*.pxd src/*.pxi)

# src/NAME.pyx becomes fastml._kernels.NAME. Cython embeds the source's path from where it runs, so
# running at the root makes its output the same for every build folder.
function(add_cython_module name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/src/${name}.pyx")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython --cplus --module-name "fastml._kernels.${name}"
            "${source}" -o "${generated}"
    DEPENDS "${source}" ${cython_headers}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
  Python_add_library(${name} MODULE WITH_SOABI "${generated}")
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  install(TARGETS ${name} DESTINATION fastml/_kernels)
endfunction()

add_cython_module(votes)
add_cython_module(pessimistic)
add_cython_module(prune)
add_cython_module(walk)
add_cython_module(row_sets)
add_cython_module(tag_scores)
add_cython_module(byte_scans)
add_cython_module(factorize)
