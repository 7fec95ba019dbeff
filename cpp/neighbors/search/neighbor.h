// A row that a search has found, and their order: by distance, then by row.
#pragma once

#include <cstdint>
#include <span>

namespace fastml::neighbors {

struct Neighbor {
  double distance;
  int64_t row;

  bool operator<(const Neighbor& other) const {
    return (distance < other.distance) | ((distance <= other.distance) & (row < other.row));
  }
};

// Faster than std::sort, whose branches a CPU cannot predict.
void sort_neighbors(std::span<Neighbor> neighbors);

}  // namespace fastml::neighbors
