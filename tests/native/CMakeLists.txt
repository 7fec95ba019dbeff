cmake_minimum_required(VERSION 3.20...4.0)
project(check_tiers LANGUAGES CXX)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options(-Wno-psabi)

add_subdirectory(../../cpp kernels)
add_executable(check_tiers check_tiers.cpp)
target_link_libraries(check_tiers PRIVATE fastml_kernels -static)

# QEMU has no AVX-512, so that tier's source is also built on SIMDe's portable intrinsics.
if(EMULATE_AVX512)
  target_include_directories(fastml_avx512 BEFORE PRIVATE emulated)
  target_compile_options(fastml_avx512 PRIVATE -O1)
  target_compile_options(fastml_kernels PRIVATE "-D__builtin_cpu_supports(feature)=true")
endif()
