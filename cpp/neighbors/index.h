// The fitted rows: codes or a kd-tree for the screen and, unless the codes lose nothing, a copy for
// the exact distance. Any number of threads may search an Index at once.
#pragma once

#include <span>
#include <vector>

#include "core/buffer.h"
#include "neighbors/codes.h"
#include "neighbors/grid.h"
#include "neighbors/kd_tree.h"
#include "neighbors/point.h"
#include "neighbors/projection.h"
#include "neighbors/row_order.h"

namespace fastml {

// A kd-tree is built only for metrics that it can serve.
enum class Algorithm { kAuto, kBrute, kKdTree };

class Index {
 public:
  // Room to work in. Each thread has its own.
  struct Scratch {
    explicit Scratch(const Index& index);

    Point row;
    std::vector<double> direction;  // or a reduced query
    std::vector<int32_t> coordinates;
    std::vector<uint8_t> codes;
    std::vector<Hit> hits;
  };

  // Rows marked in `is_left_out`, which may be empty, are never found. Throws BadValue.
  Index(MatrixView rows, Metric metric, Algorithm algorithm, std::span<const bool> is_left_out,
        const Kernels& kernels, Team& team);
  Index(const Index&) = delete;

  // Gives the columns new weights. The screens stay as they were, and pass more rows the more the
  // weights have changed: see Metric::distortion.
  void reweigh(std::span<const double> weights, double distortion);

  int64_t rows() const { return copy_.rows; }
  int64_t columns() const { return copy_.columns; }
  int64_t dimensions() const { return metric_.dimensions(); }
  int64_t bytes() const;

  const Kernels& kernels() const { return kernels_; }
  const Metric& metric() const { return metric_; }
  const Grid& grid() const { return grid_; }
  const RowOrder& order() const { return order_; }
  const Codes& codes() const { return codes_; }
  const KdTree& tree() const { return tree_; }
  // Null unless it pays for so many queries for k neighbours each.
  const Projection* projection(int64_t queries, int64_t k, Team& team) const {
    return projection_.get(*this, queries, k, team);
  }
  // The rows in their first order. There is no data if the grid is lossless.
  const MatrixView& copy() const { return copy_; }

  // A stretch of slots for a screen starts at a multiple of this.
  int64_t tile_rows() const { return codes_.empty() ? kernels_.tile_rows : codes_.tile_rows(); }

  // Whether measure() is quicker for a query that is in bytes.
  bool measures_bytes() const {
    return !codes_.empty() && metric_.measure != Measure::kHaversine &&
           (copy_.data ? copy_.element == Element::kUint8 : grid_.codes_are_values);
  }

  // Returns the point's coordinates.
  const double* read(int64_t slot, Point& point, Scratch& scratch) const;
  // Writes the exact distances of at most kMostMeasured hits.
  static constexpr int64_t kMostMeasured = 16;
  void measure(const Point& query, std::span<const Hit> hits, double* distances,
               Scratch& scratch) const;

  // How many rows ahead of the one in hand to prefetch.
  int64_t lookahead() const { return lookahead_; }
  void prefetch(int64_t slot) const {
    if (copy_.data) copy_.prefetch_row(order_.first_row(slot));
    if (codes_.plain_rows().data) codes_.prefetch_plain_row(slot);
  }

 private:
  bool copy_as_bytes(const MatrixView& rows, Team& team);
  void copy_rows(const MatrixView& rows, Team& team);

  const Kernels& kernels_;
  Metric metric_;
  Grid grid_;
  Buffer<std::byte> storage_;
  MatrixView copy_;
  int64_t lookahead_;
  RowOrder order_;
  Codes codes_;
  KdTree tree_;
  mutable LazyProjection projection_;
};

}  // namespace fastml
