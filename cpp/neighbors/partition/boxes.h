// A partition of a projection's points along its leading axes, with the box around each leaf. The
// leaves are few, so a query measures them all.
#pragma once

#include <span>
#include <vector>

#include "core/thread_pool.h"
#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

class Boxes {
 public:
  static constexpr int64_t kAxes = kProductColumns;
  using Place = std::array<float, kAxes>;

  Boxes() = default;
  Boxes(std::span<const Place> places, ThreadPool& pool);

  // The points' numbers, box after box. Every box but the last is full, and holds whole tiles.
  std::span<const uint32_t> order() const { return order_; }
  int64_t points_per_box() const { return points_per_box_; }
  int64_t count() const { return lows_.size() / kAxes; }
  int64_t bytes() const { return 4 * (order_.size() + lows_.size() + highs_.size()); }

  // Writes the squared distance to each box.
  void find_distances(const Place& place, float* distances, const Kernels& kernels) const {
    kernels.box_distances(place.data(), lows_.data(), highs_.data(), count(), distances);
  }

 private:
  int64_t points_per_box_ = 0;
  std::vector<uint32_t> order_;
  std::vector<float> lows_, highs_;  // by axis, then by box
};

}  // namespace fastml::neighbors
