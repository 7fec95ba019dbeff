// The fitted rows, ready to be searched by any number of threads at once.
//
// A search screens rows cheaply, under a bound that can never dismiss a true neighbour, and reranks
// the few that pass with one exact routine. docs/design.md has the map and the proofs. The words:
//
//   row        a fitted row, numbered as the caller gave them
//   slot       a place in the index's own order; equal rows may share one
//   point      a row as a screen sees it: itself, or for angles its unit vector
//   step       the unit of the quantizer, in which all screens measure
//   code       a coordinate rounded to whole steps: a bit, a byte, or 16 bits in a leaf
//   tile       codes or floats of several slots, laid out for one vector loop
//   total      a screen's sum of terms, such as squared differences; a score is its integer form
//   radius     the distance within which a query still seeks rows
//   hit        a slot whose score passed a query's threshold; a candidate is one that waits
//   rerank     to give hits their exact float64 distances
//   box        the range of each coordinate over a group of points
//   projection the points along their principal axes (PCA), with codes and boxes of their own
//   strategy   one way to find a query's hits; a round gives it all queries still unanswered
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "neighbors/partition/box_tree.h"
#include "neighbors/partition/projection.h"
#include "neighbors/quantize/codes.h"
#include "neighbors/quantize/scalar_quantizer.h"
#include "neighbors/storage/point.h"
#include "neighbors/storage/row_order.h"

namespace fastml::neighbors {

// A tree is built only for metrics that it can serve.
enum class Algorithm { kAuto, kBrute, kTree };

class Index {
 public:
  // Memory to work in. Each thread has its own.
  struct Workspace {
    explicit Workspace(const Index& index);

    Point row;
    std::vector<double> direction;  // or a reduced query
    std::vector<int32_t> coordinates;
    std::vector<uint8_t> codes;
    std::vector<Hit> hits, second_look;
  };

  // Rows marked in `is_left_out`, which may be empty, are never found. With `borrows_rows`, packed
  // rows are not copied, and must outlive the index unchanged. Throws BadValue.
  Index(MatrixView rows, Metric metric, Algorithm algorithm, std::span<const bool> is_left_out,
        const Kernels& kernels, ThreadPool& pool, bool borrows_rows = false);

  // An index of the same rows with new weights for the columns, made in O(columns). It shares this
  // one's screens, which pass more rows the larger `distortion` is: the largest factor between
  // `weights` and those that the public constructor was given. Either index may outlive the other.
  Index reweighed(std::span<const double> weights, double distortion) const;

  int64_t rows() const { return copy().rows; }
  int64_t columns() const { return copy().columns; }
  int64_t dimensions() const { return metric_.dimensions(); }
  // Includes the storage that is shared with reweighed indexes.
  int64_t bytes() const;

  const Kernels& kernels() const { return kernels_; }
  const Metric& metric() const { return metric_; }
  const ScalarQuantizer& quantizer() const { return storage_->quantizer; }
  const RowOrder& order() const { return storage_->order; }
  const Codes& codes() const { return storage_->codes; }
  const BoxTree& tree() const { return storage_->tree; }
  bool borrows_rows() const { return copy().data && storage_->cells.empty(); }
  bool may_project() const { return storage_->may_project; }
  // Null unless it pays.
  const Projection* projection(Demand demand, ThreadPool& pool) const {
    return storage_->projection.get(*this, demand, pool);
  }
  // The rows in their first order. There is no data if there are codes that lose nothing.
  const MatrixView& copy() const { return storage_->copy; }

  // A stretch of slots for a screen starts at a multiple of this.
  int64_t tile_rows() const { return codes().empty() ? kernels_.tile_rows : codes().tile_rows(); }

  // Whether exact_distances() is quicker for a query that is in bytes.
  bool has_byte_rows() const { return storage_->has_byte_rows; }

  // Returns the point's coordinates.
  const double* read(int64_t slot, Point& point, Workspace& workspace) const;
  // Writes the exact distances of at most kMaxExactAtOnce hits.
  static constexpr int64_t kMaxExactAtOnce = 16;
  void exact_distances(const Point& query, std::span<const Hit> hits, double* distances,
                       Workspace& workspace) const;

  // Where exact_distances() reads a row, if not from tiles.
  const MatrixView& exact_rows() const { return copy().data ? copy() : codes().plain_rows(); }
  // How many rows ahead of the one in hand to prefetch.
  int64_t lookahead() const { return storage_->lookahead; }
  void prefetch(int64_t slot) const {
    if (exact_rows().data) exact_rows().prefetch_row(copy().data ? order().first_row(slot) : slot);
  }

 private:
  // All that is built from the rows. Only the projection changes later, and does so atomically.
  struct Storage {
    Storage(MatrixView rows, const Metric& metric, Algorithm algorithm,
            std::span<const bool> is_left_out, const Kernels& kernels, ThreadPool& pool,
            bool borrows_rows);

    ScalarQuantizer quantizer;
    Buffer<std::byte> cells;  // what `copy` views, unless that is borrowed
    MatrixView copy;
    bool has_byte_rows, may_project = false;
    int64_t lookahead;
    RowOrder order;
    Codes codes;
    BoxTree tree;
    mutable LazyProjection projection;
  };

  const Kernels& kernels_;
  Metric metric_;
  std::shared_ptr<const Storage> storage_;
};

}  // namespace fastml::neighbors
