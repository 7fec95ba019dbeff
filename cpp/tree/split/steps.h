// One column of a node, as a scan reads it.
#pragma once

#include "tree/split/open_node.h"

namespace fastml::tree {

struct Steps {
  int64_t size() const { return list.size(); }
  const Step& operator[](int64_t i) const { return list[i]; }
  // The same column, with other steps or in another order.
  Steps with(std::span<const Step> others) const {
    return {others, sums, order, zero_sums, zero_rank};
  }
  // Without a last step of missing values.
  Steps known(const Column& column) const {
    return with(list.first(size() - (list.back().rank == column.missing_rank)));
  }

  template <class Accumulator>
  void add(const Step& step, Accumulator& accumulator) const {
    if constexpr (requires { accumulator.add_bin(sums); }) {
      if (sums) return accumulator.add_bin(sums + step.first);
      if (step.rank == zero_rank) return accumulator.add_bin(zero_sums);
    }
    for (uint32_t index : std::span(order + step.first, step.count)) accumulator.add(index);
  }
  // A histogram knows no rows, but its column has each rank's values.
  RankedRow ranked_row(int64_t i, const OpenNode& node) const {
    return {list[i].rank, order ? node.rows()[order[list[i].first]] : 0};
  }

  std::span<const Step> list;
  // One of these is null.
  const double* sums;
  const uint32_t* order;
  // In a sparse column, the order may leave out one step's samples. These are their sums.
  const double* zero_sums = nullptr;
  uint32_t zero_rank = UINT32_MAX;
};

}  // namespace fastml::tree
