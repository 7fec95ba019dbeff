#include "tree/data/ranked_columns.h"

#include "tree/data/bin_finder.h"
#include "tree/data/column_sorter.h"

namespace fastml::tree {
namespace {

// Neighbouring columns are read together, a band of rows at a time, to share their cache lines.
constexpr int64_t kBand = 256, kMaxGroup = 16;

// Calls `take(row, value)` for a band of one column's cells, until it returns false.
void read_band(const MatrixView& cells, int64_t j, int64_t begin, auto take) {
  const std::byte* base = cells.data + j * cells.column_stride;
  const int64_t end = std::min(begin + kBand, cells.rows), stride = cells.row_stride;
  with_type(cells.element, [&](auto zero) {
    for (int64_t row = begin; row < end; ++row) {
      if (!take(row, *reinterpret_cast<const decltype(zero)*>(base + row * stride))) return;
    }
  });
}

// Ranks those of a group of columns that have few values, and leaves the others without bytes.
void rank_few_values(const MatrixView& cells, int64_t first, std::span<Column> columns,
                     int64_t max_bins) {
  std::vector<BinFinder> finders;
  finders.reserve(columns.size());
  for (Column& column : columns) {
    // Bins that hold under two samples each would cost more than they save.
    const int64_t useful = std::clamp<int64_t>(cells.rows / 2, 8, kMaxNarrowRanks);
    finders.emplace_back(column.n_categories ? kMaxNarrowRanks : std::min(useful, max_bins));
    column.bytes = Buffer<uint8_t>(cells.rows);
  }
  for (int64_t begin = 0; begin < cells.rows; begin += kBand) {
    for (size_t j = 0; j < columns.size(); ++j) {
      read_band(cells, first + j, begin,
                [&finder = finders[j], bins = columns[j].bytes.data()](int64_t row, double value) {
                  if (finder.has_overflowed()) return false;
                  bins[row] = finder.bin_of(value);
                  return true;
                });
    }
  }
  for (size_t j = 0; j < columns.size(); ++j) {
    if (finders[j].has_overflowed()) {
      columns[j].bytes = {};
      columns[j].ranks = Buffer<uint32_t>(cells.rows);
    } else {
      finders[j].finish(columns[j]);
    }
  }
}

}  // namespace

RankedColumns::RankedColumns(const MatrixView& cells, const RankingOptions& options)
    : cells_(cells), columns_(cells.columns) {
  for (int64_t j = 0; j < width(); ++j) {
    columns_[j].n_categories = options.n_categories[j];
    columns_[j].is_ordered = options.is_ordered[j];
  }
}

RankedColumns::RankedColumns(const SparseView& cells, Element element,
                             const RankingOptions& options, ThreadPool& pool)
    : RankedColumns({nullptr, element, cells.rows(), cells.width}, options) {
  n_narrow_ = width();
  sparse_.emplace(cells, options.max_bins, columns_, pool);
}

RankedColumns::RankedColumns(const MatrixView& cells, const RankingOptions& options,
                             ThreadPool& pool)
    : RankedColumns(cells, options) {
  const int workers = pool.workers_for(10.0 * cells.cells());
  const int64_t group = std::min(kMaxGroup, divide_up(width(), workers));
  pool.run(divide_up(width(), group), workers, [&](int64_t task, int) {
    const int64_t first = task * group, count = std::min(group, width() - first);
    rank_few_values(cells, first, std::span(columns_).subspan(first, count), options.max_bins);
  });

  std::vector<int64_t> unsorted;
  for (int64_t j = 0; j < width(); ++j) {
    if (!columns_[j].is_narrow()) unsorted.push_back(j);
  }
  const double cycles_a_band = 1 + 2.0 * kBand * unsorted.size();
  pool.run_ranges(divide_up(rows(), kBand), cycles_a_band, [&](int64_t begin, int64_t end, int) {
    for (int64_t band = begin; band < end; ++band) {
      for (int64_t j : unsorted) {
        read_band(cells, j, band * kBand,
                  [keys = columns_[j].ranks.data()](int64_t row, auto value) {
                    keys[row] = key_of(static_cast<float>(value));
                    return true;
                  });
      }
    }
  });
  std::vector<ColumnSorter> sorters(pool.workers_for(40.0 * rows() * unsorted.size()));
  pool.run(unsorted.size(), sorters.size(), [&](int64_t i, int worker) {
    sorters[worker].rank(cells, unsorted[i], options, columns_[unsorted[i]]);
  });

  for (int32_t wide = 0; Column& column : columns_) {
    column.place = column.is_narrow() ? n_narrow_++ : wide++;
  }
  copy_narrow_rows(pool);
}

void RankedColumns::copy_narrow_rows(ThreadPool& pool) {
  // A short row lies within one cache line.
  narrow_row_bytes_ = n_narrow_ < kCacheLine ? std::bit_ceil<uint64_t>(n_narrow_) : n_narrow_;
  if (n_narrow_ == 0) return;
  narrow_rows_ = Buffer<uint8_t>(rows() * narrow_row_bytes_);
  const auto copy_bands = [&, stride = narrow_row_bytes_](int64_t begin, int64_t end, int) {
    for (int64_t first = begin * kCacheLine; first < end * kCacheLine; first += kCacheLine) {
      const int64_t count = std::min(kCacheLine, rows() - first);
      for (const Column& column : columns_) {
        if (!column.is_narrow()) continue;
        const uint8_t* from = &column.bytes[first];
        uint8_t* to = &narrow_rows_[first * stride + column.place];
        for (int64_t i = 0; i < count; ++i) to[i * stride] = from[i];
      }
    }
  };
  pool.run_ranges(divide_up(rows(), kCacheLine), 2.0 * kCacheLine * n_narrow_, copy_bands);
}

double RankedColumns::low(int64_t j, uint32_t rank, uint32_t row) const {
  return columns_[j].lows.empty() ? cell_at(cells_, row, j) + 0.0 : columns_[j].lows[rank];
}

double RankedColumns::high(int64_t j, uint32_t rank, uint32_t row) const {
  return columns_[j].highs.empty() ? low(j, rank, row) : columns_[j].highs[rank];
}

}  // namespace fastml::tree
