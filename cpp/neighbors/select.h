// Selection among hits. It does not branch on single scores, whose order a CPU cannot predict.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "neighbors/kernels.h"

namespace fastml {

// The count-th best hit, or one that ties with it. Bisects the scores, counting at each step.
inline Hit nth_best(std::span<const Hit> hits, int64_t count) {
  int32_t low = INT32_MAX, high = INT32_MIN;
  for (const Hit& hit : hits) {
    low = std::min(low, hit.score);
    high = std::max(high, hit.score);
  }
  // At least `count` hits reach `low`, and fewer exceed `high`.
  for (uint32_t reaching = hits.size(); low < high && reaching != count;) {
    const int32_t middle = (int64_t{low} + high + 1) >> 1;
    reaching = 0;
    for (const Hit& hit : hits) reaching += hit.score >= middle;
    low = reaching >= count ? middle : low;
    high = reaching >= count ? high : middle - 1;
  }
  // Scores below `low` wrap round to the far end.
  uint64_t least = UINT64_MAX;
  for (const Hit& hit : hits) {
    least = std::min(least, uint64_t{uint32_t(hit.score) - uint32_t(low)} << 32 | hit.slot);
  }
  return {uint32_t(least), int32_t(uint32_t(least >> 32) + uint32_t(low))};
}

// Copies the hits that score above `low` and up to `high`. `kept` may be `hits` itself.
inline void keep_between(const std::vector<Hit>& hits, int32_t low, int32_t high,
                         std::vector<Hit>& kept) {
  kept.resize(hits.size());
  size_t count = 0;
  for (Hit hit : hits) {
    kept[count] = hit;
    count += (hit.score > low) & (hit.score <= high);
  }
  kept.resize(count);
}

}  // namespace fastml
