// What both walks through a tree of boxes need of a branch's children.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

// The difference between a coordinate and the nearest one in a range. It is NaN for a missing one.
inline Floats gap_to(Floats x, Floats low, Floats high) {
  return x - lesser(greater(x, low), high);
}

// A child's key is the bits of its box's total, with its number in the last few.
inline constexpr uint32_t kChildMask = kMaxChildren - 1, kNoChild = INT32_MAX;

// The least key from `first` on. Lower ones wrap round to the far end.
inline uint32_t next_child(const uint32_t* keys, uint32_t first) {
  uint32_t least = kNoChild - first;
#pragma omp simd reduction(min : least)
  for (int i = 0; i < kMaxChildren; ++i) least = lesser(least, keys[i] - first);
  return least + first;
}

}  // namespace fastml::neighbors::FASTML_TIER
