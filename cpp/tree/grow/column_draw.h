// Which of a node's columns to scan: all, or `max_features` random ones that vary in it.
#pragma once

#include <vector>

#include "tree/grow/column_order.h"
#include "tree/split/open_node.h"

namespace fastml::tree {

class ColumnDraw {
 public:
  void start(const OpenNode& node, const Problem& problem) {
    max_features_ = problem.options.max_features;
    order_.start(problem.data.width(), max_features_ != kNoLimit, node.seed);
    splits_.clear();
    n_varying_ = n_counted_ = 0;
  }
  void keep_to(std::span<const int32_t> columns) { order_.keep_to(columns); }

  // Adds splits to fill in, and returns them. There are none once enough columns have varied and
  // one has a valid split, or all have been drawn.
  std::span<Split> next(const OpenNode& node) {
    const size_t done = splits_.size();
    for (; n_counted_ < done; ++n_counted_) n_varying_ += !splits_[n_counted_].is_constant;
    int64_t wanted = max_features_ - n_varying_;
    if (wanted <= 0) wanted = std::ranges::none_of(splits_, &Split::is_valid);
    for (int32_t j; wanted > 0 && (j = order_.next()) != ColumnOrder::kEnd;) {
      if (node.is_constant(j)) continue;
      splits_.emplace_back().column = j;
      --wanted;
    }
    return std::span(splits_).subspan(done);
  }

  // In the order of the draw, which settles ties.
  std::span<Split> splits() { return splits_; }

 private:
  ColumnOrder order_;
  std::vector<Split> splits_;
  int64_t max_features_ = 0, n_varying_ = 0;
  size_t n_counted_ = 0;  // of the splits, for `n_varying_`
};

}  // namespace fastml::tree
