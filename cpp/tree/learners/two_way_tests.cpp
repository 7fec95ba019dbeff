#include "tree/learners/two_way_tests.h"

#include <array>

#include "tree/learners/branches.h"
#include "tree/learners/thresholds.h"

namespace fastml::tree {
namespace {

int32_t heavier_branch(const Branching& branching) {
  const OpenNode& node = branching.node;
  const int32_t* branches = branching.branches;
  double right = 0;
  if (const double* weights = node.labels.weights) {
    double even = 0;  // two sums hide the latency of the additions
    for (int64_t i = 0; i < node.count; ++i)
      right = std::exchange(even, right + branches[i] * weights[i]);
    right += even;
  } else {
    right = std::reduce(branches, branches + node.count);
  }
  return heavier_of_two(right, node.weight);
}

double threshold_of(const Split& split, const RankedColumns& data) {
  const int64_t j = split.column;
  if (split.high.rank == data[j].missing_rank) return INFINITY;
  const double low = data.high(j, split.low.rank, split.low.row);
  const double high = data.low(j, split.high.rank, split.high.row);
  // A drawn threshold may lie within a bin, whose values all go one way.
  const double drawn = split.drawn_threshold;
  const double rounded = std::isnan(drawn) ? NAN : cart_threshold(drawn, drawn, data.are_float32());
  return low <= rounded && rounded < high ? rounded : cart_threshold(low, high, data.are_float32());
}

}  // namespace

void test_threshold(const Branching& branching, const RankedColumns& data) {
  const Split& split = branching.split;
  const Column& column = data[split.column];
  GrownNode& grown = *branching.node.grown;
  const int32_t of_missing = !split.is_missing_left;
  const bool has_missing = branch_at_cut(branching, data, of_missing);
  grown.missing_branch = has_missing ? of_missing : kHeavier;
  if (column.n_categories == 0) {
    grown.threshold = threshold_of(split, data);
    return;
  }
  // Every declared category follows the order, though the node may lack it.
  grown.unseen_branch = heavier_branch(branching);
  const int32_t n_left =
      std::min<double>(std::floor(threshold_of(split, data)) + 1, column.n_categories);
  const bool lists_left = grown.unseen_branch == 1;
  grown.listed = branching.arena.make<int32_t>(lists_left ? n_left : column.n_categories - n_left);
  std::iota(grown.listed.begin(), grown.listed.end(), lists_left ? 0 : n_left);
}

void test_subsets(const Branching& branching, const RankedColumns& data) {
  const Column& column = data[branching.split.column];
  GrownNode& grown = *branching.node.grown;
  std::array<std::vector<uint32_t>, 2> sides = {branching.split.ranks};
  std::ranges::sort(sides[0]);
  branch_by_rank(branching, column, [&](uint32_t rank) {
    const bool is_right = !std::ranges::binary_search(sides[0], rank);
    if (is_right) sides[1].push_back(rank);
    return is_right;
  });
  std::ranges::sort(sides[1]);
  sides[1].erase(std::unique(sides[1].begin(), sides[1].end()), sides[1].end());

  grown.missing_branch = grown.unseen_branch = heavier_branch(branching);
  for (int32_t branch : {0, 1}) {
    if (sides[branch].back() != column.missing_rank) continue;
    grown.missing_branch = branch;
    sides[branch].pop_back();
  }
  list_categories(branching, column, sides[1 - grown.unseen_branch]);
}

}  // namespace fastml::tree
