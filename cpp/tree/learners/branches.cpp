#include "tree/learners/branches.h"

namespace fastml::tree {

bool branch_at_cut(const Branching& branching, const RankedColumns& data, int32_t of_missing) {
  const Column& column = data[branching.split.column];
  const OpenNode& node = branching.node;
  const std::span<const uint32_t> rows = node.rows();
  const uint32_t low = branching.split.low.rank, missing = column.missing_rank;
  int32_t* __restrict branches = branching.branches;
  // An order spares fetching every sample's rank.
  if (const uint32_t* order = node.order(column)) {
    const auto first_above = [&](uint32_t rank) {
      return std::partition_point(order, order + node.count,
                                  [&](uint32_t i) { return column.ranks[rows[i]] <= rank; });
    };
    const uint32_t* end = order + node.count;
    const uint32_t* first_missing = column.has_missing ? first_above(missing - 1) : end;
    std::fill_n(branches, node.count, 1);
    for (uint32_t i : std::span(order, first_above(low))) branches[i] = 0;
    for (uint32_t i : std::span(first_missing, end)) branches[i] = of_missing;
    return first_missing != end;
  }
  const auto by_ranks = [=](auto rank_of) {
    int32_t has_missing = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t rank = rank_of(i);
      const int32_t is_missing = rank == missing;
      has_missing |= is_missing;
      branches[i] = (rank > low) + is_missing * (of_missing - 1);
    }
    return has_missing;
  };
  const auto by_rows = [=](const auto* ranks, int64_t stride) {
    return by_ranks([=](size_t i) { return opaque(ranks[rows[i] * stride]); });
  };
  if (const uint32_t* ranks = branching.sparse_ranks)
    return by_ranks([=](size_t i) { return ranks[i]; });
  if (!column.is_narrow()) return by_rows(column.ranks.data(), 1);
  const NarrowRanks ranks = data.narrow_ranks(branching.split.column, node.count);
  return by_rows(ranks.first, ranks.row_stride);
}

void list_categories(const Branching& branching, const Column& column,
                     std::span<const uint32_t> ranks) {
  const std::span<int32_t> listed = branching.arena.make<int32_t>(ranks.size());
  std::ranges::transform(ranks, listed.begin(), [&](uint32_t rank) { return column.lows[rank]; });
  branching.node.grown->listed = listed;
}

}  // namespace fastml::tree
