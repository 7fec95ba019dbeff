// A node while it is being grown, and the split that may be chosen for it.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "tree/data/ranked_columns.h"
#include "tree/split/sorted_targets.h"

namespace fastml::tree {

struct GrownNode;

// One tree's samples. A node is a range of every array, and a split rearranges that range.
struct Samples {
  Buffer<uint32_t> rows;
  Buffer<int32_t> labels;
  Buffer<double> targets, weights;  // each of the three is empty if unused
  // For each wide column, by its place. Where one is empty, each node sorts its own samples.
  std::vector<Buffer<uint32_t>> orders;
  std::vector<int32_t> ordered_columns;  // those that have one
};

// The samples of a node's parent that lacked the tested value, of which C4.5 gives it a fraction.
struct SharedSamples {
  int64_t begin = 0, count = 0;
  double fraction = 0;
};

struct OpenNode {
  template <class T>
  T* range_of(Buffer<T>& array, int64_t each = 1) const {
    return array.empty() ? nullptr : array.data() + begin * each;
  }
  std::span<const uint32_t> rows() const { return {range_of(samples->rows), size_t(count)}; }
  // Null unless the node has inherited it.
  uint32_t* order(const Column& column) const {
    return column.is_narrow() ? nullptr : range_of(samples->orders[column.place]);
  }
  bool is_constant(int64_t column) const { return constants[column / 64] >> column % 64 & 1; }
  void mark_constant(int64_t column) { constants[column / 64] |= uint64_t{1} << column % 64; }

  // Given by the parent.
  Samples* samples = nullptr;
  std::shared_ptr<Samples> owner;  // null for the root's samples, which the grower keeps
  int64_t begin = 0, count = 0, depth = 0;
  SharedSamples shared;
  double whole_rows = 0;  // the samples, with each fraction counted as such
  uint64_t seed = 0;
  double lowest = -INFINITY, highest = INFINITY;  // of a prediction under monotonic constraints
  std::vector<uint64_t> constants;                // a bit for each column that cannot serve
  std::vector<int32_t> classes;                   // the problem's class for each of the node's
  GrownNode* grown = nullptr;

  // Set by summarise().
  Labels labels = {};
  std::vector<double> sums, predictions;
  std::vector<SortedTargets> sorted_targets;  // by output, for absolute error
  double weight = 0, impurity = 0;
  double tie_tolerance = 0;
  bool is_pure = true;
};

// Computes the node's statistics, and renumbers its classes without the absent ones.
void summarise(OpenNode& node, const Problem& problem);

// One sample's share of a regression's impurity. Poisson's is half of its deviance.
inline double loss_of(Criterion criterion, double target, double prediction) {
  const double error = target - prediction;
  if (criterion == Criterion::kSquaredError) return error * error;
  if (criterion == Criterion::kAbsoluteError) return std::abs(error);
  return (target > 0 ? target * std::log(target / prediction) : 0) - error;
}

// A step's rank, and one of its rows.
struct RankedRow {
  uint32_t rank = 0, row = 0;
};

// The best way to split on one column.
struct Split {
  bool is_valid() const { return gain > -INFINITY; }

  int32_t column = -1;
  bool is_constant = false;  // the column cannot serve here, nor below
  bool is_missing_left = false;
  double gain = -INFINITY;  // less any penalty; for C4.5, for each unit of weight
  double gain_ratio = 0;
  // A cut: ranks up to `low` go left, and `high` is the next one in the node.
  RankedRow low, high;
  double drawn_threshold = NAN;
  double middle = NAN;  // between the sides' predictions, for a monotonic column
  // Categories: the ranks that go left or, if each has a branch, all that the node has.
  std::vector<uint32_t> ranks;
};

}  // namespace fastml::tree
