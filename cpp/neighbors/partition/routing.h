// Sends points down cuts that are already made.
#pragma once

#include "neighbors/partition/partition.h"

namespace fastml::neighbors {

inline constexpr double kCyclesToRouteRow = 100;

// For each point, the leaf on whose side of every cut it lies.
template <class T>
std::array<uint32_t, Partition::kAtOnce> descend(
    std::span<const Partition::Node> nodes,
    const std::array<const T*, Partition::kAtOnce>& points) {
  std::array<uint32_t, Partition::kAtOnce> places = {};
  for (uint32_t any_child = 1; any_child;) {
    any_child = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      const Partition::Node& node = nodes[places[i]];
      const uint32_t child = node.low + !(points[i][node.column] < node.cut);
      // A mask, since the compiler would branch on a choice.
      places[i] ^= (places[i] ^ child) & -uint32_t{!node.is_leaf()};
      any_child |= node.low;
    }
  }
  return places;
}

// Sorts `rows` into the leaves of `top`, a partition of other points, and returns its nodes over
// them. `spare` is as long as `rows`.
std::vector<Partition::Node> route(std::span<const Partition::Node> top, const MatrixView& points,
                                   std::span<uint32_t> rows, std::span<uint32_t> spare,
                                   ThreadPool& pool);

}  // namespace fastml::neighbors
