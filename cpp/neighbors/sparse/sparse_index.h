// Wide sparse rows, with an inverted index: for each column, the rows that have a value in it.
//
// Two points' total is the sum of their own totals, less an overlap for each column that they
// share. So a query reads only its own columns' lists. docs/design.md has the bound. The words:
//
//   own total   a point's total from the origin
//   posting     an entry of a column's list: a row, and its point's coordinate before any weight
//   long list   one of so many rows that a query would rather bound its overlaps than read it
#pragma once

#include <optional>
#include <vector>

#include "core/sparse.h"
#include "neighbors/search.h"

namespace fastml::neighbors {

// An own total above this leaves too little room for the sums of a bound.
inline constexpr double kMaxOwnTotal = 1e200;

class SparseIndex {
 public:
  struct Postings {
    std::span<const uint32_t> rows;
    const double* coordinates;
  };
  struct Sizes {
    double own_total;
    double long_length;  // the point's length over the columns with long lists
  };

  // Copies the rows, of which no stored value is 0. Throws BadValue.
  SparseIndex(const SparseView& rows, Metric metric, const Kernels& kernels, ThreadPool& pool);

  SparseView rows() const { return {starts_, columns_, values_, metric_.columns}; }
  const Metric& metric() const { return metric_; }
  const Kernels& kernels() const { return kernels_; }
  int64_t bytes() const;

  Postings list(int64_t column) const {
    const int64_t first = list_starts_[column];
    return {std::span(list_rows_).subspan(first, list_starts_[column + 1] - first),
            list_coordinates_.data() + first};
  }
  bool is_long(int64_t column) const {
    return metric_.norm() == Norm::kL2 && std::ssize(list(column).rows) > max_short_list_;
  }
  const Sizes& sizes(int64_t row) const { return sizes_[row]; }
  // Bounds that stay in the cache: a row's long length is at most so many steps, and no row that
  // has a value has a lesser own total.
  std::span<const uint8_t> long_steps() const { return long_steps_; }
  double long_step() const { return long_step_; }
  double least_total() const { return least_total_; }
  // The rows by own total, and then by number. Under inner products, by number alone.
  std::span<const uint32_t> smallest_first() const { return smallest_first_; }
  // Whether the lists bound the metric, and no total comes near overflow.
  bool has_bound() const { return has_bound_; }

  double weight(int64_t column) const {
    return metric_.weights.empty() ? 1 : metric_.weights[column];
  }
  // What a weighted difference adds to a total.
  double term(double difference) const;
  // Writes a row's coordinates, and returns its own total. Throws BadValue.
  double to_point(SparseRow row, double* coordinates) const;

 private:
  void invert(std::span<const double> coordinates);
  void bound_sizes();

  const Kernels& kernels_;
  Metric metric_;
  std::vector<int64_t> starts_, list_starts_;
  std::vector<int32_t> columns_;
  std::vector<double> values_, list_coordinates_;
  std::vector<uint32_t> list_rows_, smallest_first_;
  std::vector<Sizes> sizes_;
  std::vector<uint8_t> long_steps_;
  double long_step_ = 0, least_total_ = kMaxOwnTotal;
  int64_t max_short_list_;
  bool has_bound_;
};

// With no queries, each row searches among the others. Throws BadValue.
Statistics search(const SparseIndex& index, const std::optional<SparseView>& queries, Goal goal,
                  const ResultSink& sink, ThreadPool& pool);

}  // namespace fastml::neighbors
