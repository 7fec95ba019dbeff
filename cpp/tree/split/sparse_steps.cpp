#include "tree/split/sparse_steps.h"

#include <utility>

namespace fastml::tree {
namespace {

// In the time that it takes to pass over a cell of a whole column.
constexpr double kCostToGather = 6, kCostOfColumn = 25;
// Zeros that weigh less than this share of the node would be lost in a subtraction's rounding.
constexpr double kMinSubtractedShare = 1e-3;

}  // namespace

void GatheredCells::gather_if_small(const OpenNode& node, const Problem& problem) {
  const SparseRanks& ranks = *problem.data.sparse();
  const double width = problem.data.width();
  const double cells = 1.0 * node.count * ranks.size() / problem.data.rows();
  // Columns are drawn until enough of them vary, and at most about half of the cells begin one.
  const double share_drawn =
      std::min(problem.options.max_features / std::min(cells / 2, width), 1.0);
  is_gathered_ = kCostToGather * cells < share_drawn * (ranks.size() + kCostOfColumn * width) &&
                 ranks.size() <= UINT32_MAX;
  if (!is_gathered_) return;

  ranges_.resize(width);
  for (int32_t j : columns_) ranges_[j] = {};
  columns_.clear();
  for (uint32_t row : node.rows()) {
    for (Keyed cell : ranks.of_row(row)) {
      if (ranges_[cell.index].count++ == 0) columns_.push_back(cell.index);
    }
  }
  uint32_t size = 0;
  for (int32_t j : columns_) ranges_[j].end = std::exchange(size, size + ranges_[j].count);
  cells_.resize(size);
  for (uint32_t i = 0; uint32_t row : node.rows()) {
    for (Keyed cell : ranks.of_row(row)) cells_[ranges_[cell.index].end++] = {i, cell.key};
    ++i;
  }
}

std::span<const Keyed> SparseSteps::picked(const OpenNode& node, int64_t j) {
  const std::span<const uint32_t> rows = node.rows();
  if (std::exchange(indexed_node_, node.grown) != node.grown) {
    index_of_row_.resize(problem_.data.rows());
    for (uint32_t i = 0; i < rows.size(); ++i) index_of_row_[rows[i]] = i;
  }
  const std::span<const Keyed> all = problem_.data.sparse()->of_column(j);
  const uint32_t zero_rank = problem_.data[j].zero_rank, last = rows.size() - 1;
  Keyed* cells = cells_.for_at_least(all.size() + 1);
  size_t count = 0;
  for (Keyed cell : all) {
    const uint32_t i = std::min(index_of_row_[cell.index], last);
    cells[count] = {i, cell.key};
    count += (rows[i] == cell.index) & (cell.key != zero_rank);
  }
  return {cells, count};
}

std::span<const Keyed> SparseSteps::sorted(std::span<const Keyed> all, uint32_t zero_rank) {
  Keyed* cells = cells_.for_at_least(2 * all.size() + 1);
  const size_t count = std::remove_copy_if(all.begin(), all.end(), cells,
                                           [=](Keyed cell) { return cell.key == zero_rank; }) -
                       cells;
  const int bits = std::bit_width<uint64_t>(problem_.data.rows() + 1);
  return {count > 1 ? sort_by_key(cells, cells + count, count, bits) : cells, count};
}

bool SparseSteps::subtract(const OpenNode& node, std::span<const Keyed> cells) {
  const Criterion criterion = problem_.options.criterion;
  // Medians have no sums, and Poisson's loss must know a sum of exactly 0.
  if (criterion == Criterion::kAbsoluteError || criterion == Criterion::kPoisson) return false;
  zero_sums_.assign(node.sums.size(), 0);
  double weight = 0;
  for (Keyed cell : cells) {
    node.labels.add_to(zero_sums_.data(), cell.index);
    weight += node.labels.weight(cell.index);
  }
  const double least = node.labels.targets ? -INFINITY : 0;
  for (size_t c = 0; c < zero_sums_.size(); ++c)
    zero_sums_[c] = std::max(node.sums[c] - zero_sums_[c], least);
  return weight < (1 - kMinSubtractedShare) * node.weight;
}

void SparseSteps::list_the_rest(int64_t samples, std::span<const Keyed> cells, uint32_t* order) {
  is_stored_.assign(samples, false);
  for (Keyed cell : cells) is_stored_[cell.index] = true;
  for (int64_t i = 0; i < samples; ++i) {
    if (!is_stored_[i]) *order++ = i;
  }
}

Steps SparseSteps::steps_of(const OpenNode& node, const GatheredCells& gathered, int64_t j) {
  const uint32_t zero_rank = problem_.data[j].zero_rank;
  const std::span<const Keyed> cells =
      gathered.is_gathered() ? sorted(gathered.of(j), zero_rank) : picked(node, j);
  const uint32_t stored = cells.size(), zeros = node.count - stored;
  // The zeros' samples come last in the order, wherever their step is.
  uint32_t* order = order_.for_at_least(node.count);
  Step* steps = steps_.for_at_least(stored + 1);
  size_t count = 0;
  bool lacks_zeros = zeros > 0;
  for (uint32_t i = 0; i < stored; ++i) {
    const auto [index, rank] = cells[i];
    order[i] = index;
    if (lacks_zeros && rank > zero_rank) {
      steps[count++] = {zero_rank, zeros, stored};
      lacks_zeros = false;
    }
    if (count == 0 || steps[count - 1].rank != rank) steps[count++] = {rank, 0, i};
    ++steps[count - 1].count;
  }
  if (lacks_zeros) steps[count++] = {zero_rank, zeros, stored};
  if (count == 1 || zeros == 0) return {{steps, count}, nullptr, order};
  if (subtract(node, cells)) {
    order[stored] = 0;  // Steps::ranked_row() reads it
    return {{steps, count}, nullptr, order, zero_sums_.data(), zero_rank};
  }
  list_the_rest(node.count, cells, order + stored);
  return {{steps, count}, nullptr, order};
}

const uint32_t* SparseSteps::ranks_of(const OpenNode& node, int64_t j) {
  uint32_t* ranks = order_.for_at_least(node.count);
  std::fill_n(ranks, node.count, problem_.data[j].zero_rank);
  for (Keyed cell : picked(node, j)) ranks[cell.index] = cell.key;
  return ranks;
}

}  // namespace fastml::tree
