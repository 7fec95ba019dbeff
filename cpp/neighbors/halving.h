// An order in which like points follow each other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace fastml {

inline constexpr int64_t kMostHalvedWidth = 128;

struct Placed {
  const float* point;
  int64_t number;
  float key = 0;
};

// Halves the points again and again, across a line along which they spread.
inline void sort_by_halving(std::span<Placed> points, int64_t width) {
  const size_t half = points.size() / 2;
  if (half < 3) return;
  const auto cut_across = [&](const float* line) {
    for (Placed& each : points) {
      float key = 0;
#pragma omp simd reduction(+ : key)
      for (int64_t j = 0; j < width; ++j) key += each.point[j] * line[j];
      each.key = key;
    }
    std::ranges::nth_element(points, points.begin() + half, {}, &Placed::key);
  };
  // From a first cut between two points, a second turns towards the widest spread.
  for (size_t pairs : {size_t{1}, std::min<size_t>(half, 32)}) {
    float line[kMostHalvedWidth] = {};
    for (size_t i = 0; i < pairs; ++i) {
      for (int64_t j = 0; j < width; ++j)
        line[j] += points[i].point[j] - points.rbegin()[i].point[j];
    }
    cut_across(line);
  }
  sort_by_halving(points.first(half), width);
  sort_by_halving(points.subspan(half), width);
}

}  // namespace fastml
