// Selection among hits. It does not branch on single scores, whose order a CPU cannot predict.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "core/batches.h"
#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

// Copies the hits that score above `low` and up to `high`. `kept` may be `hits` itself.
inline void keep_between(const std::vector<Hit>& hits, int32_t low, int32_t high,
                         std::vector<Hit>& kept) {
  const size_t size = hits.size();
  kept.resize(size);
  const Hit* from = hits.data();
  Hit* to = kept.data();
  const uint32_t first = uint32_t(low) + 1, width = high > low ? uint32_t(high) - uint32_t(low) : 0;
  const auto load = [=](int64_t i) { return std::bit_cast<uint64_t>(from[i]); };
  load_then_put(size, load, [&](uint64_t bits) {
    const Hit hit = *to = std::bit_cast<Hit>(bits);
    to += uint32_t(hit.score) - first < width;
  });
  kept.resize(to - kept.data());
}

// Copies the `count` best hits, and any that tie with them. Returns the score just below theirs.
inline int32_t keep_best(const std::vector<Hit>& hits, int64_t count, std::vector<Hit>& best,
                         const Kernels& kernels) {
  const std::vector<Hit>* contenders = &hits;
  if (std::ssize(hits) > 16 * count) {
    // Those below the best of some are not the best of all.
    const auto some = std::span(hits).first(std::sqrt(hits.size() * count));
    keep_between(hits, kernels.nth_best(some, count).score - 1, INT32_MAX, best);
    contenders = &best;
  }
  const int32_t below = kernels.nth_best(*contenders, count).score - 1;
  keep_between(*contenders, below, INT32_MAX, best);
  return below;
}

}  // namespace fastml::neighbors
