// A kd-tree over the points, for few dimensions. It only decides which slots a query's float screen
// reads, so its results are those of a scan.
//
// Every leaf but the last is full, so the shape follows from the number of leaves: the node over
// leaves [a, b) divides them at (a + b) / 2, and is stored under that number. Equal values may lie
// on both sides, which keeps the tree balanced on any data.
#pragma once

#include <span>
#include <vector>

#include "core/thread_pool.h"
#include "neighbors/quantize/float_tiles.h"

namespace fastml::neighbors {

class KdTree {
 public:
  static bool can_serve(const Metric& metric);
  // Whether a tree is likely to beat a scan.
  static bool pays(const Sample& sample, const Metric& metric, int64_t rows);

  KdTree() = default;
  // Puts `slots`, which hold row numbers, in the order of the leaves.
  KdTree(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
         std::span<uint32_t> slots, const Kernels& kernels, ThreadPool& pool);

  bool empty() const { return floats_.empty(); }
  int64_t bytes() const { return floats_.bytes() + nodes_.bytes(); }
  int64_t leaves() const { return nodes_.size(); }
  int64_t leaf_rows() const { return leaf_rows_; }

  const TreeNode& node(int64_t middle) const { return nodes_[middle]; }
  // The box around all points.
  const Ranges& box() const { return box_; }

  Tiles tiles(int64_t leaf) const {
    const int64_t first = leaf * leaf_rows_;
    return floats_.tiles(first, leaf + 1 < leaves() ? leaf_tiles_ : last_leaf_tiles_, first);
  }

  TreeView view(const ScalarQuantizer& quantizer) const {
    return {
        nodes_.data(), tiles(0).words, quantizer.centre.data(),    quantizer.scale.data(), leaves(),
        leaf_rows_,    slots_,         std::ssize(quantizer.scale)};
  }

  // The leaves that searches from these points read first. Several descents hide each other's
  // waits.
  static constexpr int64_t kAtOnce = 8;
  std::array<uint32_t, kAtOnce> leaves_of(const std::array<const double*, kAtOnce>& points) const;

 private:
  template <class T>
  class Builder;

  int64_t slots_ = 0, leaf_rows_ = 0, leaf_tiles_ = 0, last_leaf_tiles_ = 0;
  Buffer<TreeNode> nodes_;
  Ranges box_{0};
  FloatTiles floats_;
};

}  // namespace fastml::neighbors
