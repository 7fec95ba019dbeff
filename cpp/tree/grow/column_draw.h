// Which of a node's columns to scan: all, or `max_features` random ones that vary in it.
#pragma once

#include <numeric>
#include <vector>

#include "core/random.h"
#include "tree/split/open_node.h"

namespace fastml::tree {

class ColumnDraw {
 public:
  void start(const OpenNode& node, const Problem& problem) {
    // Undoing the last node's swaps costs less than listing every column again.
    for (; !swaps_.empty(); swaps_.pop_back()) {
      std::swap(columns_[swaps_.size() - 1], columns_[swaps_.back()]);
    }
    if (columns_.empty()) {
      columns_.resize(problem.data.width());
      std::iota(columns_.begin(), columns_.end(), 0);
    }
    max_features_ = problem.options.max_features;
    state_ = node.seed;
    drawn_ = 0;
    splits_.clear();
  }

  // Adds splits to fill in, and returns them. There are none once enough columns have varied and
  // one has a valid split, or all have been drawn.
  std::span<Split> next(const OpenNode& node) {
    const size_t done = splits_.size();
    int64_t wanted = max_features_ - done + std::ranges::count(splits_, true, &Split::is_constant);
    if (wanted <= 0) wanted = std::ranges::none_of(splits_, &Split::is_valid);
    for (; wanted > 0 && drawn_ < columns_.size(); ++drawn_) {
      if (max_features_ != kNoLimit) {
        swaps_.push_back(drawn_ + ((next_random(state_) >> 32) * (columns_.size() - drawn_) >> 32));
        std::swap(columns_[drawn_], columns_[swaps_.back()]);
      }
      if (node.is_constant(columns_[drawn_])) continue;
      splits_.emplace_back().column = columns_[drawn_];
      --wanted;
    }
    return std::span(splits_).subspan(done);
  }

  // In the order of the draw, which settles ties.
  std::span<Split> splits() { return splits_; }

 private:
  std::vector<int32_t> columns_, swaps_;
  std::vector<Split> splits_;
  int64_t max_features_ = 0;
  size_t drawn_ = 0;
  uint64_t state_ = 0;
};

}  // namespace fastml::tree
