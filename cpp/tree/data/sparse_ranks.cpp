#include "tree/data/sparse_ranks.h"

#include <utility>

#include "tree/data/bin_merger.h"
#include "tree/data/ranked_columns.h"

namespace fastml::tree {
namespace {

struct Cell {
  double value;
  uint32_t row;
  uint32_t place;  // among its row's cells
};

struct Value {
  double value;
  int64_t count;
};

// The known values of sorted cells, and of so many zeros beside them.
std::vector<Value> distinct_values(std::span<const Cell> known, int64_t zeros) {
  std::vector<Value> values;
  const auto add = [&](double value, int64_t count) {
    if (values.empty() || values.back().value != value) values.push_back({value + 0.0, 0});
    values.back().count += count;
  };
  for (const Cell& cell : known) {
    if (zeros > 0 && cell.value >= 0) add(0, std::exchange(zeros, 0));
    add(cell.value, 1);
  }
  if (zeros > 0) add(0, zeros);
  return values;
}

void describe(Column& column, std::span<const Value> values, int64_t known_rows, int64_t max_bins) {
  const int64_t n_bins = max_bins - column.has_missing;
  const bool is_merged = column.n_categories == 0 && std::ssize(values) > n_bins;
  BinMerger merger(known_rows, values.size(), n_bins);
  for (int64_t i = 0, below = 0; i < std::ssize(values); below += values[i++].count) {
    const double value = values[i].value;
    check_value(value);
    if (i == 0 || !is_merged || merger.bin_of(i, below) == column.lows.size())
      column.lows.push_back(value);
    if (value == 0) column.zero_rank = column.lows.size() - 1;
    if (!is_merged) continue;
    column.highs.resize(column.lows.size());
    column.highs.back() = value;
  }
  column.missing_rank = column.lows.size();
}

// Sorts a column's stored cells, and writes their rows and ranks.
void rank(std::span<Cell> cells, int64_t rows, int64_t max_bins, Column& column, Keyed* ranked) {
  const auto is_known = [](const Cell& cell) { return cell.value == cell.value; };
  const std::span<Cell> known(cells.begin(), std::partition(cells.begin(), cells.end(), is_known));
  std::ranges::sort(known, {}, &Cell::value);
  column.has_missing = known.size() < cells.size();
  const int64_t zeros = rows - cells.size();
  describe(column, distinct_values(known, zeros), known.size() + zeros, max_bins);
  uint32_t rank = 0;
  for (const Cell& cell : cells) {
    while (rank + 1 < column.missing_rank && cell.value >= column.lows[rank + 1]) ++rank;
    *ranked++ = {cell.row, is_known(cell) ? rank : column.missing_rank};
  }
}

}  // namespace

SparseRanks::SparseRanks(const SparseView& cells, int64_t max_bins, std::span<Column> columns,
                         ThreadPool& pool)
    : row_starts_(cells.starts.begin(), cells.starts.end()),
      column_starts_(cells.width + 1),
      by_row_(cells.values.size()),
      by_column_(cells.values.size()) {
  for (int32_t j : cells.columns) ++column_starts_[j + 1];
  std::partial_sum(column_starts_.begin(), column_starts_.end(), column_starts_.begin());
  std::vector<Cell> transposed(size());
  std::vector<int64_t> ends = column_starts_;
  for (uint32_t i = 0; i < cells.rows(); ++i) {
    const SparseRow row = cells.row(i);
    for (uint32_t place = 0; place < row.columns.size(); ++place) {
      transposed[ends[row.columns[place]]++] = {row.values[place], i, place};
    }
  }
  pool.run_ranges(cells.width, 200 + 100.0 * size() / cells.width,
                  [&](int64_t begin, int64_t end, int) {
                    for (uint32_t j = begin; j < end; ++j) {
                      const std::span<Cell> own =
                          std::span(transposed).subspan(column_starts_[j], of_column(j).size());
                      Keyed* ranked = by_column_.data() + column_starts_[j];
                      rank(own, cells.rows(), max_bins, columns[j], ranked);
                      for (const Cell& cell : own)
                        by_row_[row_starts_[cell.row] + cell.place] = {j, ranked++->key};
                    }
                  });
}

}  // namespace fastml::tree
