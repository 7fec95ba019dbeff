// Selection among hits. It does not branch on single scores, whose order a CPU cannot predict.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

// Calls `take` with the hits' words, a vector at a time, and which lanes hold a score.
[[gnu::always_inline]] inline void for_each_vector(std::span<const Hit> hits, auto take) {
  const int32_t* words = reinterpret_cast<const int32_t*>(hits.data());
  const Ints is_score = (lanes() & 1) != 0;
  const int64_t count = 2 * hits.size();
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) take(load(words + i), is_score);
  // The last vector overlaps the one before it.
  take(load(words + count - kLanes), is_score & (lanes() >= int32_t(kLanes - (count - i))));
}

// Bisects the scores, counting at each step.
inline Hit nth_best(std::span<const Hit> hits, int64_t count) {
  Hit padded[kLanes / 2];
  if (hits.size() < std::size(padded)) {
    std::fill_n(padded, std::size(padded), *std::ranges::min_element(hits, {}, &Hit::score));
    std::copy(hits.begin(), hits.end(), padded);
    hits = padded;
  }
  Ints lows = broadcast(INT32_MAX), highs = broadcast(INT32_MIN);
  for_each_vector(hits, [&](Ints words, Ints is_score) {
    lows = is_score ? lesser(lows, words) : lows;
    highs = is_score ? greater(highs, words) : highs;
  });
  int32_t low = least_lane(lows), high = ~least_lane(~highs);
  // At least `count` hits reach `low`, and fewer exceed `high`.
  for (int64_t reaching = hits.size(); low < high && reaching != count;) {
    const int32_t middle = (int64_t{low} + high + 1) >> 1;
    reaching = 0;
    for_each_vector(hits, [&](Ints words, Ints is_score) {
      const unsigned reached = Simd::lanes_above(words, broadcast(middle - 1));
      reaching += std::popcount(reached & Simd::lanes_above(Ints{}, is_score));
    });
    low = reaching >= count ? middle : low;
    high = reaching >= count ? high : middle - 1;
  }
  // Scores below `low` wrap round to the far end.
  uint64_t least = UINT64_MAX;
  const uint64_t first = uint64_t{uint32_t(low)} << 32;
  for (Hit hit : hits) least = std::min(least, std::bit_cast<uint64_t>(hit) - first);
  return std::bit_cast<Hit>(least + first);
}

}  // namespace fastml::neighbors::FASTML_TIER
