// The result of growing: linked nodes, and then the arrays that fastml/tree/_packing.py describes.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/buffer.h"
#include "tree/problem.h"

namespace fastml::tree {

// Stands for a branch where a row goes down none, or down them all.
inline constexpr int32_t kStop = -1, kBlend = -2;
// Stands for the heavier of two branches, until the children have been weighed.
inline constexpr int32_t kHeavier = -3;

// The right one if they weigh the same, as in scikit-learn.
inline int32_t heavier_of_two(double right, double both) {
  return 2 * right >= both * (1 - kTieTolerance);
}

// A class and its weight or, in regression, an output and its prediction.
struct Total {
  int32_t column;
  double value;
};

struct GrownNode {
  int32_t column = -1, missing_branch = kStop, unseen_branch = kStop, count = 0;
  double threshold = NAN, weight = 0, impurity = 0;
  std::span<Total> totals;
  std::span<int32_t> listed;
  std::span<GrownNode> children;
};

// Memory for one thread's nodes. It is freed all at once, and never moves.
class Arena {
 public:
  template <class T>
  std::span<T> make(size_t count) {
    const int64_t bytes = round_up(count * sizeof(T), alignof(double));
    if (chunks_.empty() || used_ + bytes > chunks_.back().size()) {
      chunks_.emplace_back(std::max(bytes, kFirstChunk << std::min<size_t>(chunks_.size(), 4)));
      used_ = 0;
    }
    T* items = reinterpret_cast<T*>(chunks_.back().data() + std::exchange(used_, used_ + bytes));
    std::uninitialized_default_construct_n(items, count);
    return {items, count};
  }

 private:
  static constexpr int64_t kFirstChunk = 4096;
  std::vector<Buffer<std::byte>> chunks_;
  int64_t used_ = 0;
};

struct FlatTree {
  // Breadth first, so that children are neighbours and the numbers do not depend on the threads.
  explicit FlatTree(const GrownNode& root);

  // For each node.
  std::vector<int32_t> n_children, count, n_totals;
  std::vector<double> weight, impurity;
  // For each node that has children.
  std::vector<int32_t> column, missing_branch, unseen_branch, n_listed;
  std::vector<double> threshold;
  // One node's after another's.
  std::vector<int32_t> listed, total_columns;
  std::vector<double> total_values;
};

}  // namespace fastml::tree
