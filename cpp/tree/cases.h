// The training data in the form that the split search reads. A node is a range of every array.
#pragma once

#include <memory>
#include <vector>

#include "core/buffer.h"
#include "core/thread_pool.h"
#include "tree/problem.h"

namespace fastml::tree {

// A column of few values needs no sorting: its ranks are bytes, packed eight columns to a word.
inline constexpr int kMaxBins = 256, kBinsPerWord = 8;

struct Column {
  bool is_binned = false;
  int32_t place = 0;  // in Cases::sorted, or among the bytes of Cases::packed
  uint32_t missing_rank = 0;
  bool has_missing = false;
  std::vector<double> values;  // by rank; CART keeps none for sorted numbers, to save memory
};

struct Entry {
  uint32_t index;  // of the case, from the start of its node
  uint32_t rank;
};

struct Cases {
  Buffer<uint32_t> rows;
  Buffer<int32_t> labels;
  Buffer<double> targets, weights;  // each of the three is empty if unused
  std::vector<Buffer<Entry>> sorted;
  std::vector<Buffer<uint64_t>> packed;
};

struct RankedData {
  std::vector<Column> columns;
  std::shared_ptr<Cases> cases;
};

// Throws BadValue for an infinity.
RankedData rank_columns(const Problem& problem, ThreadPool& pool);

}  // namespace fastml::tree
