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
  core/thread_pool.cpp
  core/tier.cpp
  neighbors/index.cpp
  neighbors/kernels/kernels.cpp
  neighbors/metric.cpp
  neighbors/partition/box_tree.cpp
  neighbors/partition/partition.cpp
  neighbors/partition/pca.cpp
  neighbors/partition/pilot.cpp
  neighbors/partition/projection.cpp
  neighbors/partition/routing.cpp
  neighbors/partition/spectrum.cpp
  neighbors/partition/tree_bound.cpp
  neighbors/quantize/byte_query.cpp
  neighbors/quantize/codes.cpp
  neighbors/quantize/float_query.cpp
  neighbors/quantize/quantized_query.cpp
  neighbors/quantize/scalar_quantizer.cpp
  neighbors/search/cost_model.cpp
  neighbors/search/early_stop.cpp
  neighbors/search/exhaustive.cpp
  neighbors/search/export.cpp
  neighbors/search/neighbor.cpp
  neighbors/search/packet_search.cpp
  neighbors/search/planner.cpp
  neighbors/search/projected_scan.cpp
  neighbors/search/proposals.cpp
  neighbors/search/query.cpp
  neighbors/search/round_runner.cpp
  neighbors/search/row_screen.cpp
  neighbors/search/scan.cpp
  neighbors/search/schedule.cpp
  neighbors/search/screened_query.cpp
  neighbors/search/second_look.cpp
  neighbors/search/tree_search.cpp
  neighbors/sparse/pair_distance.cpp
  neighbors/sparse/sparse_index.cpp
  neighbors/sparse/sparse_search.cpp
  neighbors/storage/columns.cpp
  neighbors/storage/row_order.cpp
  neighbors/storage/sample.cpp
  tree/data/column_sorter.cpp
  tree/data/ranked_columns.cpp
  tree/data/sparse_ranks.cpp
  tree/grow/grower.cpp
  tree/grow/grown_tree.cpp
  tree/grow/node_steps.cpp
  tree/grow/partition.cpp
  tree/grow/samples.cpp
  tree/kernels/kernels.cpp
  tree/learners/branches.cpp
  tree/learners/c45.cpp
  tree/learners/cart.cpp
  tree/learners/id3.cpp
  tree/learners/learner.cpp
  tree/learners/random_cart.cpp
  tree/learners/thresholds.cpp
  tree/learners/two_way_tests.cpp
  tree/split/chance.cpp
  tree/split/median_bound.cpp
  tree/split/open_node.cpp
  tree/split/scan_node.cpp
  tree/split/sorted_targets.cpp
  tree/split/sparse_steps.cpp
  tree/split/splitter.cpp
  words/training.cpp
  words/vocabulary.cpp)
target_link_libraries(fastml_kernels PUBLIC fastml_options Threads::Threads)

add_library(fastml_text STATIC EXCLUDE_FROM_ALL
  text/analysis.cpp
  text/dictionary.cpp
  text/parser.cpp
  text/parser_features.cpp
  text/perceptron.cpp
  text/segmenter.cpp
  text/sentences.cpp
  text/sequences.cpp
  text/training.cpp
  text/word_features.cpp
  text/words.cpp)
target_link_libraries(fastml_text PUBLIC fastml_kernels)

add_library(fastml_play STATIC EXCLUDE_FROM_ALL
  play/core.cpp
  play/orderings.cpp
  play/search.cpp
  play/trials.cpp)
target_link_libraries(fastml_play PUBLIC fastml_kernels ${CMAKE_DL_LIBS})

set(tiers baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND tiers avx2 avxvnni avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND tiers neon)
endif()

foreach(tier IN LISTS tiers)
  add_library(fastml_${tier} OBJECT
    neighbors/kernels/table.cpp neighbors/kernels/tree_table.cpp tree/kernels/table.cpp
    words/learning.cpp)
  target_link_libraries(fastml_${tier} PRIVATE fastml_options)
  target_compile_definitions(fastml_${tier} PRIVATE
    FASTML_TIER=${tier} FASTML_TRAITS="simd/${tier}.h")
  target_sources(fastml_kernels PRIVATE $<TARGET_OBJECTS:fastml_${tier}>)
endforeach()
