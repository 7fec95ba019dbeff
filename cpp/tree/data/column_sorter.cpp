#include "tree/data/column_sorter.h"

#include <utility>

#include "tree/data/bin_merger.h"

namespace fastml::tree {
namespace {

constexpr int64_t kMaxCellsWithOrders = 1 << 26;

void merge_into_bins(std::span<Keyed> known, int64_t n_bins) {
  BinMerger merger(known.size(), known.back().key + 1, n_bins);
  for (uint32_t i = 0, value = 0, bin = 0; i < known.size(); ++i) {
    if (std::exchange(value, known[i].key) != known[i].key) bin = merger.bin_of(value, i);
    known[i].key = bin;
  }
}

}  // namespace

void ColumnSorter::rank(const MatrixView& cells, int64_t j, const RankingOptions& options,
                        Column& column) {
  const std::span<Keyed> rows = sorted(cells, j, column);
  const auto value = [&](Keyed row) { return cell_at(cells, row.index, j) + 0.0; };
  const auto is_known = [](Keyed row) { return row.key != kMissingKey; };
  const std::span<Keyed> known(rows.begin(), std::ranges::partition_point(rows, is_known));
  check_value(value(known.front()));
  check_value(value(known.back()));

  column.has_missing = known.size() < rows.size();
  const int64_t n_bins = options.max_bins - column.has_missing;
  const bool is_merged = column.n_categories == 0 && known.back().key >= n_bins;
  if (is_merged) merge_into_bins(known, n_bins);
  column.missing_rank = known.back().key + 1;
  const bool is_narrow = is_merged && column.n_ranks() <= kMaxNarrowRanks;

  if (is_merged || column.n_categories > 0 || options.keeps_values) {
    for (size_t i = 0; i < known.size(); ++i) {
      if (i == 0 || known[i - 1].key != known[i].key) column.lows.push_back(value(known[i]));
      const bool is_last = i + 1 == known.size() || known[i].key != known[i + 1].key;
      if (is_merged && is_last) column.highs.push_back(value(known[i]));
    }
  }
  const auto write = [&, missing = column.missing_rank](auto* ranks) {
    for_each_keyed(rows.data(), rows.size(),
                   [=](Keyed row) { ranks[row.index] = std::min(row.key, missing); });
  };
  if (!is_merged && !column.is_nominal() && cells.cells() <= kMaxCellsWithOrders) {
    column.order = Buffer<uint32_t>(cells.rows);
    std::ranges::transform(rows, column.order.data(), &Keyed::index);
  }
  if (!is_narrow) return write(column.ranks.data());
  column.ranks = {};
  column.bytes = Buffer<uint8_t>(cells.rows);
  write(column.bytes.data());
}

std::span<Keyed> ColumnSorter::sorted(const MatrixView& cells, int64_t j, Column& column) {
  const int64_t count = cells.rows;
  Keyed* rows = keyed_.for_at_least(count);
  for (int64_t row = 0; row < count; ++row) rows[row] = {uint32_t(row), column.ranks[row]};
  rows = sort_by_key(rows, spare_.for_at_least(count), count, 32);

  uint32_t n_ranks = 0, last = kMissingKey;
  for (int64_t i = 0; i < count && rows[i].key != kMissingKey; ++i) {
    const uint32_t key = rows[i].key;
    int64_t end = i + 1;
    while (cells.element == Element::kFloat64 && end < count && rows[end].key == key) ++end;
    if (end - i > 1) {
      n_ranks = rank_ties(cells, j, {rows + i, rows + end}, n_ranks);
      i = end - 1;
    } else {
      n_ranks += key != std::exchange(last, key);
      rows[i].key = n_ranks - 1;
    }
  }
  return {rows, size_t(count)};
}

// Sorts rows whose values are equal as float32. Returns the next rank.
uint32_t ColumnSorter::rank_ties(const MatrixView& cells, int64_t j, std::span<Keyed> ties,
                                 uint32_t first) {
  ties_.clear();
  for (Keyed row : ties) ties_.emplace_back(cell_at(cells, row.index, j), row.index);
  if (!std::ranges::is_sorted(ties_)) std::ranges::sort(ties_);
  for (size_t i = 0; i < ties.size(); ++i) {
    first += i > 0 && ties_[i].first != ties_[i - 1].first;
    ties[i] = {ties_[i].second, first};
  }
  return first + 1;
}

}  // namespace fastml::tree
