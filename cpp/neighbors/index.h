// The fitted rows: their codes for the screen and, unless the codes lose nothing, a copy for the
// exact distance. An Index never changes once built, so any number of threads may search it.
#pragma once

#include <span>
#include <vector>

#include "core/buffer.h"
#include "neighbors/codes.h"
#include "neighbors/grid.h"
#include "neighbors/row_order.h"

namespace fastml {

class Index {
 public:
  // Room to work in. Each thread has its own.
  struct Scratch {
    explicit Scratch(const Index& index);

    std::vector<double> values;
    std::vector<int32_t> coordinates;
    std::vector<uint8_t> codes;
    std::vector<Hit> hits;
  };

  // `weights` multiply each column's differences, and rows marked in `is_left_out` are never
  // found. Either may be empty. Throws BadValue.
  Index(const MatrixView& rows, std::span<const double> weights, std::span<const bool> is_left_out,
        const Kernels& kernels, Team& team);

  int64_t rows() const { return copy_.rows; }
  int64_t columns() const { return copy_.columns; }
  int64_t bytes() const;

  const Kernels& kernels() const { return kernels_; }
  const Grid& grid() const { return grid_; }
  const RowOrder& order() const { return order_; }
  const Codes& codes() const { return codes_; }
  // The rows in their first order. There is no data if the grid is lossless.
  const MatrixView& copy() const { return copy_; }

  void read(int64_t slot, double* values, Scratch& scratch) const;
  double distance(const double* query, int64_t slot, Scratch& scratch) const;

  // How many rows ahead of the one in hand to prefetch.
  int64_t lookahead() const { return lookahead_; }
  void prefetch(int64_t slot) const {
    if (copy_.data) copy_.prefetch_row(order_.first_row(slot));
  }

 private:
  const Kernels& kernels_;
  std::vector<double> weights_;
  Grid grid_;
  Buffer<std::byte> storage_;
  MatrixView copy_;
  int64_t lookahead_;
  RowOrder order_;
  Codes codes_;
};

}  // namespace fastml
