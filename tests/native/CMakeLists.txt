cmake_minimum_required(VERSION 3.20...4.0)
project(check_tiers LANGUAGES CXX)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options(-Wno-psabi)

add_subdirectory(../../cpp kernels EXCLUDE_FROM_ALL)
add_library(main OBJECT check_tiers.cpp check_search.cpp check_trees.cpp)
target_link_libraries(main PUBLIC fastml_options)

# BUILT_KERNELS names the library that the Python module was linked with, which spares a build.
if(NOT BUILT_KERNELS)
  add_executable(check_tiers)
  target_link_libraries(check_tiers PRIVATE main fastml_kernels -static)
  return()
endif()
find_package(Threads REQUIRED)
add_executable(check_tiers)
target_link_libraries(check_tiers PRIVATE main "${BUILT_KERNELS}" Threads::Threads -static)

# QEMU has no VNNI, so the source of those tiers is also built on SIMDe's portable intrinsics.
# The linker takes these objects in place of the library's own.
add_executable(check_simde ../../cpp/core/tier.cpp)
target_link_libraries(check_simde PRIVATE
  main fastml_avxvnni fastml_avx512 "${BUILT_KERNELS}" Threads::Threads -static)
foreach(target fastml_avxvnni fastml_avx512 check_simde)
  target_include_directories(${target} BEFORE PRIVATE emulated)
  target_compile_options(${target} PRIVATE -O1)
endforeach()
