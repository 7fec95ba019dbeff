// A kd-tree over the points, for few dimensions. It only decides which slots a query's float screen
// reads, so its results are those of a scan.
//
// Every leaf but the last is full, so the shape follows from the number of leaves: the node over
// leaves [a, b) divides them at (a + b) / 2, and is stored under that number. Equal values may lie
// on both sides, which keeps the tree balanced on any data.
#pragma once

#include <span>
#include <vector>

#include "core/team.h"
#include "neighbors/float_tiles.h"

namespace fastml {

class KdTree {
 public:
  struct Node {
    double low_end, high_start;  // the coordinates between which the gap lies
    int64_t dimension;
  };

  static bool can_serve(const Metric& metric);
  // Whether a tree is likely to beat a scan.
  static bool pays(const Sample& sample, const Metric& metric, int64_t rows);

  KdTree() = default;
  // Puts `slots`, which hold row numbers, in the order of the leaves.
  KdTree(const MatrixView& rows, const Metric& metric, const Grid& grid, std::span<uint32_t> slots,
         const Kernels& kernels, Team& team);

  bool empty() const { return floats_.empty(); }
  int64_t bytes() const { return floats_.bytes() + nodes_.bytes(); }
  int64_t leaves() const { return nodes_.size(); }
  int64_t leaf_rows() const { return leaf_rows_; }

  const Node& node(int64_t middle) const { return nodes_[middle]; }
  // The box around all points.
  const Ranges& box() const { return box_; }

  Tiles tiles(int64_t leaf) const {
    const int64_t first = leaf * leaf_rows_;
    return floats_.tiles(first, leaf + 1 < leaves() ? leaf_tiles_ : last_leaf_tiles_, first);
  }

  // The leaf that a search from this point reads first.
  int64_t leaf_of(const double* point) const;

 private:
  template <class T>
  class Builder;

  int64_t leaf_rows_ = 0, leaf_tiles_ = 0, last_leaf_tiles_ = 0;
  Buffer<Node> nodes_;
  Ranges box_{0};
  FloatTiles floats_;
};

}  // namespace fastml
