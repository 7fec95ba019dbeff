cmake_minimum_required(VERSION 3.20...4.0)
project(check_tiers LANGUAGES CXX)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options(-Wno-psabi)

add_subdirectory(../../cpp kernels)
add_executable(check_tiers check_tiers.cpp)
target_link_libraries(check_tiers PRIVATE fastml_kernels -static)

# QEMU has no VNNI, so the source of those tiers is also built on SIMDe's portable intrinsics.
if(EMULATE_VNNI)
  foreach(target fastml_avxvnni fastml_avx512 fastml_kernels)
    target_include_directories(${target} BEFORE PRIVATE emulated)
  endforeach()
  target_compile_options(fastml_avxvnni PRIVATE -O1)
  target_compile_options(fastml_avx512 PRIVATE -O1)
endif()
