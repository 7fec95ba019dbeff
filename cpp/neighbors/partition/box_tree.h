// A partition with a tight box around each node. Up to 16 nodes of the partition are the children
// of one branch, so that a walk measures their boxes at once.
//
// In the data's own columns, a leaf holds 16-bit codes. Along a projection's axes it holds none: it
// stands for whole tiles of the projection's codes, which many queries screen together.
#pragma once

#include <span>

#include "core/buffer.h"
#include "neighbors/kernels/tree_kernels.h"
#include "neighbors/partition/partition.h"
#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

class BoxTree {
 public:
  static bool can_serve(const Metric& metric) { return metric.norm() != Norm::kDot; }

  enum class Leaves { kCoded, kTiled };

  BoxTree() = default;
  // `points` is packed. `slots` hold the numbers of some, and are put in the order of the leaves.
  BoxTree(const MatrixView& points, std::span<uint32_t> slots, const Metric& metric,
          const ScalarQuantizer& quantizer, Leaves leaves, int64_t leaf_rows,
          const Kernels& kernels, ThreadPool& pool);

  bool empty() const { return !root_; }
  int64_t bytes() const { return used_bytes_ + partition_.bytes(); }
  const Partition& partition() const { return partition_; }
  const TreeNode& root() const { return *root_; }

 private:
  class Builder;

  Partition partition_;
  // It has space for every column to vary in every leaf, but only the used part is ever touched.
  Buffer<std::byte> memory_;
  int64_t used_bytes_ = 0;
  const TreeNode* root_ = nullptr;
};

}  // namespace fastml::neighbors
