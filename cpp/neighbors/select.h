// Selection among hits. It does not branch on scores, whose order a CPU cannot predict.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "neighbors/kernels.h"

namespace fastml {

// Orders by score, and no two hits of a query are equal.
inline int64_t key_of(Hit hit) { return std::bit_cast<int64_t>(hit); }

// Reorders the hits so that hits[position] has only better ones before it.
inline void select_best(std::span<Hit> hits, size_t position) {
  size_t begin = 0, end = hits.size();
  for (int round = 0; end - begin > 1; ++round) {
    if (round == 64) {  // an order that defeats these pivots would take quadratic time
      return std::nth_element(hits.begin() + begin, hits.begin() + position, hits.begin() + end,
                              [](Hit a, Hit b) { return key_of(a) > key_of(b); });
    }
    std::swap(hits[(begin + end) / 2], hits[end - 1]);
    const int64_t pivot = key_of(hits[end - 1]);
    size_t better = begin;
    for (size_t i = begin; i < end; ++i) {
      const Hit hit = hits[i];
      hits[i] = hits[better];
      hits[better] = hit;
      better += key_of(hit) > pivot;
    }
    if (better == position) return;
    if (better < position) {
      begin = better + 1;
    } else {
      end = better;
    }
  }
}

// Moves the hits that score above the threshold to the front, and returns them.
inline std::span<Hit> keep_above(std::span<Hit> hits, int32_t threshold) {
  size_t kept = 0;
  for (Hit hit : hits) {
    hits[kept] = hit;
    kept += hit.score > threshold;
  }
  return hits.first(kept);
}

}  // namespace fastml
