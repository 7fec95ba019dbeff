// Divides points in two, again and again, into leaves of points that lie close together.
//
// A node is cut at the mean of the column in which a sample of it varies most. Unlike a median, a
// mean parts the zeros of a one-hot column from its ones, and an outlier from the rest.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/thread_pool.h"
#include "neighbors/metric.h"

namespace fastml::neighbors {

class Partition {
 public:
  struct Options {
    std::span<const double> scale;  // multiplies each column's differences
    Norm norm;
    int64_t leaf_rows;  // the most in a leaf
    // Whether to cut near the median, so that every leaf but the last is full.
    bool fills_leaves = false;
  };

  // The first node is the root.
  struct Node {
    bool is_leaf() const { return low == 0; }
    uint32_t high() const { return low + 1; }

    uint32_t begin, end;  // its stretch of the rows
    uint32_t low = 0;     // the child that holds the values below the cut
    int32_t column = 0;
    double cut = 0;
  };

  Partition() = default;
  // `points` is packed. `rows` number some of them, and are put in the order of the leaves.
  Partition(const MatrixView& points, std::span<uint32_t> rows, const Options& options,
            ThreadPool& pool);

  std::span<const Node> nodes() const { return nodes_; }
  // The leaves' places among the nodes, in the order of their rows.
  std::vector<uint32_t> leaves() const;
  int64_t bytes() const { return nodes_.size() * sizeof(Node); }

  // For each point, the leaf on whose side of every cut it lies. Several descents hide each
  // other's waits.
  static constexpr int64_t kAtOnce = 8;
  std::array<uint32_t, kAtOnce> leaves_of(const std::array<const double*, kAtOnce>& points) const;

 private:
  std::vector<Node> nodes_;
};

}  // namespace fastml::neighbors
