// The vector types of the tier being compiled, and the small operations that every kernel uses.
#pragma once

#include "core/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

using namespace fastml::FASTML_TIER;

using Halves = uint16_t __attribute__((vector_size(sizeof(Ints))));
using Unsigned = uint32_t __attribute__((vector_size(sizeof(Ints))));

// 0, 1, 2 and so on.
inline Ints lanes() {
  Ints numbers = {};
  FASTML_UNROLL for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

inline Ints broadcast(int32_t word) { return word - Ints{}; }

template <class Vector>
inline Vector lesser(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
inline Vector greater(Vector a, Vector b) {
  return a > b ? a : b;
}

inline int64_t sum_of_lanes(Ints vector) {
  int32_t values[kLanes];
  store(vector, values);
  int64_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int lane = 0; lane < kLanes; ++lane) sum += values[lane];
  return sum;
}

inline int32_t least_lane(Ints vector) {
  int32_t values[kLanes], least = INT32_MAX;
  store(vector, values);
#pragma omp simd reduction(min : least)
  for (int lane = 0; lane < kLanes; ++lane) least = lesser(least, values[lane]);
  return least;
}

}  // namespace fastml::neighbors::FASTML_TIER
