// A node while it is being grown, and the split that may be chosen for it.
#pragma once

#include <cmath>
#include <vector>

#include "tree/cases.h"

namespace fastml::tree {

// The best way to split on one column.
struct Split {
  int32_t column = -1;
  bool is_constant = false;  // the column cannot serve here, nor below
  double score = -INFINITY;  // higher is better; for C4.5, the gain
  double gain_ratio = 0;

  // Numbers: ranks up to `low` go left, and `high` is the next one in the node.
  uint32_t low = 0, high = 0;
  bool is_missing_left = false;
  // CART's categories: the ranks that go left, perhaps with the missing one.
  std::vector<uint32_t> left_ranks;

  bool is_valid() const { return score > -INFINITY; }
};

// The labels of a node's cases, by their index in it.
struct Labels {
  const int32_t* classes;  // numbered within the node, so that absent classes cost nothing
  const double* targets;
  const double* weights;
  int32_t n_classes;
  double centre;  // subtracted from targets, so that their offset costs no precision

  double weight(uint32_t i) const { return weights ? weights[i] : 1; }
  double target(uint32_t i) const { return targets[i] - centre; }
};

struct Node {
  std::shared_ptr<Cases> cases;
  int64_t begin = 0, count = 0, depth = 0;
  uint64_t seed = 0;
  std::vector<int32_t> columns;  // those not known to be constant, in order
  std::vector<int32_t> classes;  // the problem's class for each of the node's

  // Set by summarise().
  std::vector<double> class_weights;
  double weight = 0, impurity = 0, prediction = 0, centre = 0;
  double tie_tolerance = 0;
  bool is_pure = true;

  template <class T>
  T* range_of(Buffer<T>& array) const {
    return array.empty() ? nullptr : array.data() + begin;
  }
  Labels labels() const {
    return {range_of(cases->labels), range_of(cases->targets), range_of(cases->weights),
            static_cast<int32_t>(classes.size()), centre};
  }
  const Entry* entries(const Column& column) const { return range_of(cases->sorted[column.place]); }
  // A binned column's rank for case i is at [i * kBinsPerWord].
  const uint8_t* bins(const Column& column) const {
    const uint64_t* words = range_of(cases->packed[column.place / kBinsPerWord]);
    return reinterpret_cast<const uint8_t*>(words) + column.place % kBinsPerWord;
  }
};

// Computes the node's statistics, and renumbers its classes without the absent ones.
void summarise(Node& node, Criterion criterion);

}  // namespace fastml::tree
