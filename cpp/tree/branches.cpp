#include "tree/branches.h"

#include <algorithm>

#include "tree/partition.h"
#include "tree/thresholds.h"

namespace fastml::tree {
namespace {

// Calls `visit(index, rank)` for each case.
void for_each_case(const Node& node, const Column& column, auto visit) {
  if (column.is_binned) {
    const uint8_t* bins = node.bins(column);
    for (int64_t i = 0; i < node.count; ++i) visit(i, bins[i * kBinsPerWord]);
  } else {
    for (Entry entry : std::span(node.entries(column), node.count)) visit(entry.index, entry.rank);
  }
}

// The left one if they weigh the same.
int32_t heavier_of_two(const Node& node, const int32_t* branches) {
  const Labels labels = node.labels();
  double right = 0;
  for (int64_t i = 0; i < node.count; ++i) right += branches[i] * labels.weight(i);
  return 2 * right > node.weight * (1 + kTieTolerance);
}

double value_at(const Problem& problem, const Column& column, const Node& node, int64_t j,
                uint32_t rank) {
  if (!column.values.empty()) return column.values[rank];
  const Entry* entries = node.entries(column);
  const Entry* entry = std::partition_point(entries, entries + node.count,
                                            [&](Entry other) { return other.rank < rank; });
  return problem.cell(node.range_of(node.cases->rows)[entry->index], j);
}

void cut_numbers(const Problem& problem, const Column& column, const Node& node, const Split& split,
                 int32_t* branches, GrownNode& grown) {
  const bool is_c45 = problem.options.learner == Learner::kC45;
  const int32_t of_missing = is_c45 ? Partition::kShared : !split.is_missing_left;
  bool has_missing = false;
  for_each_case(node, column,
                [&, low = split.low, missing = column.missing_rank](int64_t i, uint32_t rank) {
                  has_missing |= rank == missing;
                  branches[i] = rank == missing ? of_missing : rank > low;
                });
  grown.missing_branch = is_c45        ? kBlend
                         : has_missing ? of_missing
                                       : heavier_of_two(node, branches);

  if (split.high == column.missing_rank) {
    grown.threshold = INFINITY;
    return;
  }
  const double low = value_at(problem, column, node, split.column, split.low);
  const double high = value_at(problem, column, node, split.column, split.high);
  grown.threshold = is_c45 ? c45_threshold(low, high, column.values)
                           : cart_threshold(low, high, problem.cells.element == Element::kFloat32);
}

void divide_categories(const Column& column, const Node& node, const Split& split,
                       int32_t* branches, GrownNode& grown) {
  std::vector<uint32_t> left = split.left_ranks, present;
  std::sort(left.begin(), left.end());
  const auto branch_of = [&](uint32_t rank) {
    return !std::binary_search(left.begin(), left.end(), rank);
  };
  // A sorted column's ranks come in runs, so a small table serves either kind.
  std::vector<std::pair<uint32_t, int32_t>> recent(kMaxBins, {UINT32_MAX, 0});
  for_each_case(node, column, [&](int64_t i, uint32_t rank) {
    auto& known = recent[rank % kMaxBins];
    if (known.first != rank) known = {rank, branch_of(rank)}, present.push_back(rank);
    branches[i] = known.second;
  });
  grown.missing_branch = grown.unseen_branch = heavier_of_two(node, branches);
  std::sort(present.begin(), present.end());
  for (uint32_t rank : present) {
    if (rank == column.missing_rank) {
      grown.missing_branch = branch_of(rank);
    } else if (branch_of(rank) != grown.unseen_branch) {
      grown.listed.push_back(column.values[rank]);
    }
  }
}

}  // namespace

int64_t assign_branches(const Problem& problem, const Column& column, const Node& node,
                        const Split& split, int32_t* branches, GrownNode& grown) {
  const int32_t categories = problem.n_categories[split.column];
  const Learner learner = problem.options.learner;
  grown.column = split.column;
  if (categories == 0) return cut_numbers(problem, column, node, split, branches, grown), 2;
  if (learner == Learner::kCart) return divide_categories(column, node, split, branches, grown), 2;

  // A branch for each category, and in ID3 one more if the column has missing values.
  const int32_t of_missing = learner == Learner::kC45 ? Partition::kShared : categories;
  for_each_case(node, column, [&](int64_t i, uint32_t rank) {
    branches[i] =
        rank == column.missing_rank ? of_missing : static_cast<int32_t>(column.values[rank]);
  });
  if (learner == Learner::kC45) {
    grown.missing_branch = grown.unseen_branch = kBlend;
    return categories;
  }
  if (column.has_missing) grown.missing_branch = categories;
  return categories + column.has_missing;
}

}  // namespace fastml::tree
