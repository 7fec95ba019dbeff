// The training cells as ranks. They never change, so any number of trees can read them at once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/matrix.h"
#include "core/thread_pool.h"
#include "tree/data/sparse_ranks.h"
#include "tree/problem.h"

namespace fastml::tree {

// A column of at most this many ranks is narrow: each is a byte.
inline constexpr int kMaxNarrowRanks = 256;

struct Column {
  bool is_narrow() const { return ranks.empty(); }
  bool is_nominal() const { return n_categories > 0 && !is_ordered; }
  uint32_t n_ranks() const { return missing_rank + has_missing; }
  uint32_t rank(uint32_t row) const { return is_narrow() ? bytes[row] : ranks[row]; }

  int32_t n_categories = 0;  // 0 for numbers; otherwise cells are codes below it
  bool is_ordered = false;
  uint32_t missing_rank = 0;
  bool has_missing = false;
  uint32_t zero_rank = 0;  // in a sparse table, of the cells that are not stored
  // By row. One of the two is empty, or in a sparse table both.
  Buffer<uint8_t> bytes;
  Buffer<uint32_t> ranks;
  // The rows by rank, which spare each tree a sort. It is empty where memory may be short.
  Buffer<uint32_t> order;
  int32_t place = 0;  // among the narrow columns, or among the others
  // Each rank's least value and, if values share ranks, its greatest. To save memory, both are
  // empty for many exact numbers, unless RankingOptions::keeps_values.
  std::vector<double> lows, highs;
};

struct NarrowRanks {
  const uint8_t* first;
  int64_t row_stride;
};

struct RankingOptions {
  std::span<const int32_t> n_categories;  // by column
  std::span<const bool> is_ordered;
  int64_t max_bins = kNoLimit;  // for a column of numbers, with one for its missing cells
  bool keeps_values = false;
};

class RankedColumns {
 public:
  // NaN is missing. `cells` must outlive this. Throws BadValue for an infinity.
  RankedColumns(const MatrixView& cells, const RankingOptions& options, ThreadPool& pool);
  // `element` is the type that the values had before they were widened.
  RankedColumns(const SparseView& cells, Element element, const RankingOptions& options,
                ThreadPool& pool);

  // Null for a dense table.
  const SparseRanks* sparse() const { return sparse_ ? &*sparse_ : nullptr; }
  int64_t rows() const { return cells_.rows; }
  int64_t width() const { return cells_.columns; }
  bool are_float32() const { return cells_.element == Element::kFloat32; }
  const Column& operator[](int64_t j) const { return columns_[j]; }
  std::span<const Column> columns() const { return columns_; }
  int64_t n_wide() const { return width() - n_narrow_; }

  // The least and the greatest value that share a row's rank.
  double low(int64_t j, uint32_t rank, uint32_t row) const;
  double high(int64_t j, uint32_t rank, uint32_t row) const;

  // For reading so many rows of a narrow column.
  NarrowRanks narrow_ranks(int64_t j, int64_t count) const {
    // Below this share, rows are too far apart to share a column's cache lines.
    constexpr int64_t kSparse = 48;
    if (kSparse * count >= rows()) return {columns_[j].bytes.data(), 1};
    return {narrow_rows_.data() + columns_[j].place, narrow_row_bytes_};
  }

 private:
  RankedColumns(const MatrixView& cells, const RankingOptions& options);
  void copy_narrow_rows(ThreadPool& pool);

  MatrixView cells_;  // of a sparse table, only the shape and the type
  std::vector<Column> columns_;
  int64_t n_narrow_ = 0, narrow_row_bytes_ = 0;
  Buffer<uint8_t> narrow_rows_;  // the narrow columns once more, row by row
  std::optional<SparseRanks> sparse_;
};

}  // namespace fastml::tree
