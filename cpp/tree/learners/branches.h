// The ways in which learners send samples to branches.
#pragma once

#include "tree/learners/learner.h"

namespace fastml::tree {

// Samples up to the split's low rank take branch 0, other known ones 1, and the rest `of_missing`.
// Returns whether any value was missing.
bool branch_at_cut(const Branching& branching, const RankedColumns& data, int32_t of_missing);

// Each sample takes `branch_of(rank)`, which is asked about once for each rank in the node.
void branch_by_rank(const Branching& branching, const Column& column, auto branch_of) {
  const size_t size =
      std::bit_ceil<size_t>(std::min<int64_t>(column.n_ranks(), 4 * branching.node.count));
  std::vector<std::pair<uint32_t, int32_t>> recent(size, {UINT32_MAX, 0});
  int32_t* branch = branching.branches;
  const uint32_t* sparse_rank = branching.sparse_ranks;
  for (uint32_t row : branching.node.rows()) {
    const uint32_t rank = sparse_rank ? *sparse_rank++ : column.rank(row);
    auto& known = recent[rank & (size - 1)];
    if (known.first != rank) known = {rank, branch_of(rank)};
    *branch++ = known.second;
  }
}

// Stores the codes of these ranks as the node's listed categories.
void list_categories(const Branching& branching, const Column& column,
                     std::span<const uint32_t> ranks);

}  // namespace fastml::tree
