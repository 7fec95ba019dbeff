# The kernels as a static library that knows nothing of Python.
find_package(Threads REQUIRED)

add_library(fastml_options INTERFACE)
target_compile_features(fastml_options INTERFACE cxx_std_20)
target_include_directories(fastml_options INTERFACE .)
# No fused multiply-adds: the tiers must round alike. The other flags change no result, and let the
# compiler vectorise. -fopenmp-simd links no OpenMP runtime.
target_compile_options(fastml_options INTERFACE
  -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)

add_library(fastml_kernels STATIC
  core/team.cpp
  core/tier.cpp
  neighbors/axes.cpp
  neighbors/box_scan.cpp
  neighbors/boxes.cpp
  neighbors/byte_probe.cpp
  neighbors/code_probe.cpp
  neighbors/codes.cpp
  neighbors/columns.cpp
  neighbors/export.cpp
  neighbors/float_probe.cpp
  neighbors/grid.cpp
  neighbors/index.cpp
  neighbors/kd_tree.cpp
  neighbors/kernels.cpp
  neighbors/metric.cpp
  neighbors/neighbor.cpp
  neighbors/pass.cpp
  neighbors/plan.cpp
  neighbors/projection.cpp
  neighbors/query.cpp
  neighbors/row_order.cpp
  neighbors/sample.cpp
  neighbors/search.cpp
  neighbors/spectrum.cpp
  neighbors/tree_walk.cpp
  tree/branches.cpp
  tree/cases.cpp
  tree/choice.cpp
  tree/examiner.cpp
  tree/grower.cpp
  tree/node.cpp
  tree/partition.cpp
  tree/thresholds.cpp
  words/training.cpp
  words/vocabulary.cpp)
target_link_libraries(fastml_kernels PUBLIC fastml_options Threads::Threads)

set(tiers baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND tiers avx2 avxvnni avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND tiers neon)
endif()

foreach(tier IN LISTS tiers)
  add_library(fastml_${tier} OBJECT neighbors/kernels/table.cpp words/learning.cpp)
  target_link_libraries(fastml_${tier} PRIVATE fastml_options)
  target_compile_definitions(fastml_${tier} PRIVATE
    FASTML_TIER=${tier} FASTML_TRAITS="simd/${tier}.h")
  target_sources(fastml_kernels PRIVATE $<TARGET_OBJECTS:fastml_${tier}>)
endforeach()
