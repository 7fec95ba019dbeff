// Selection by bisection. It does not branch on single keys, whose order a CPU cannot predict.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

// Fills the lanes that hold no key.
inline constexpr int32_t kNoKey = INT32_MAX;

// A bound that `wanted` keys do not exceed, and at most `spare` more unless they tie.
// `for_each_vector(take)` calls `take` with all the keys, a vector at a time.
[[gnu::always_inline]] inline int32_t bound_of_least(auto for_each_vector, int64_t wanted,
                                                     int64_t spare) {
  Ints lows = broadcast(kNoKey), highs = broadcast(INT32_MIN);
  for_each_vector([&](Ints keys) {
    lows = lesser(lows, keys);
    highs = greater(highs, keys == kNoKey ? highs : keys);
  });
  int32_t low = least_lane(lows), high = ~least_lane(~highs);
  while (low < high) {
    const int32_t middle = (int64_t{low} + high) >> 1;
    Ints counts = {};
    for_each_vector([&](Ints keys) { counts -= keys <= middle; });
    const int64_t within = sum_of_lanes(counts);
    if (within >= wanted && within <= wanted + spare) return middle;
    low = within < wanted ? middle + 1 : low;
    high = within < wanted ? high : middle;
  }
  return high;
}

// A hit's key is the complement of its score, so the best has the least.
inline Hit nth_best(std::span<const Hit> hits, int64_t count) {
  Hit padded[kLanes / 2];
  std::span<const Hit> filled = hits;
  if (hits.size() < std::size(padded)) {
    std::ranges::fill(padded, Hit{0, ~kNoKey});
    std::ranges::copy(hits, padded);
    filled = padded;
  }
  const int32_t* words = reinterpret_cast<const int32_t*>(filled.data());
  const int64_t last = 2 * filled.size() - kLanes;
  const Ints is_score = (lanes() & 1) != 0;
  // The last vector may overlap the one before it.
  const Ints is_new_score = is_score & (lanes() >= int32_t(-last & (kLanes - 1)));
  const auto for_each_vector = [&](auto take) {
    for (int64_t i = 0; i < last; i += kLanes) take(is_score ? ~load(words + i) : kNoKey);
    take(is_new_score ? ~load(words + last) : kNoKey);
  };
  // Scores below the bound wrap round to the far end.
  const uint64_t first = uint64_t{~uint32_t(bound_of_least(for_each_vector, count, 0))} << 32;
  uint64_t least = UINT64_MAX;
  for (Hit hit : hits) least = std::min(least, std::bit_cast<uint64_t>(hit) - first);
  return std::bit_cast<Hit>(least + first);
}

}  // namespace fastml::neighbors::FASTML_TIER
