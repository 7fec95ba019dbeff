// Rearranges a node's samples by their branches, and keeps every order. Any that C4.5 shares among
// the branches come last.
#pragma once

#include <span>

#include "tree/split/open_node.h"

namespace fastml::tree {

class Partition {
 public:
  // The caller writes each sample's branch here, then calls plan().
  int32_t* branches(int64_t count) {
    return branches_ = branch_scratch_.for_at_least(count + kSlack);
  }
  void plan(const OpenNode& node, int64_t n_branches, bool has_orders);

  // Within the node. The shared samples count as the branch after the last.
  int64_t begin_of(int64_t branch) const { return starts_[branch]; }
  int64_t count_of(int64_t branch) const { return starts_[branch + 1] - starts_[branch]; }
  // The branch's share of the weight of the samples that are not shared, if there are shared ones.
  double fraction_of(int64_t branch) const { return fractions_[branch]; }

  // These may run at once, with a `spare` each.
  void move_samples(const OpenNode& node, const Kernels& kernels, Scratch<double>& spare) const;
  void move_order(std::span<uint32_t> order, const Kernels& kernels, Scratch<double>& spare) const;

 private:
  // The kernels read and write up to a vector past the end.
  static constexpr int64_t kSlack = 16;

  bool is_in_two() const { return starts_[2] == starts_.back(); }
  void place_in_two(int64_t count);
  template <class T>
  void move(T* values, int64_t count, int64_t each, Scratch<double>& spare) const;

  Scratch<int32_t> branch_scratch_;
  Scratch<uint32_t> place_scratch_;
  int32_t* branches_ = nullptr;
  uint32_t* places_ = nullptr;  // each sample's new index in the node
  std::vector<uint32_t> starts_;
  std::vector<double> fractions_;
};

}  // namespace fastml::tree
