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

// Combines lanes that lie half a vector apart, then a quarter, and so on.
template <Ints combine(Ints, Ints), size_t kApart = kLanes / 2>
inline int32_t fold_lanes(Ints vector) {
  const Ints partners = [&]<size_t... kLane>(std::index_sequence<kLane...>) {
    return __builtin_shufflevector(vector, vector, (kLane ^ kApart)...);
  }(std::make_index_sequence<kLanes>());
  if constexpr (kApart == 1) {
    return combine(vector, partners)[0];
  } else {
    return fold_lanes<combine, kApart / 2>(combine(vector, partners));
  }
}

inline Ints plus(Ints a, Ints b) { return a + b; }
inline int32_t sum_of_lanes(Ints vector) { return fold_lanes<plus>(vector); }
inline int32_t least_lane(Ints vector) { return fold_lanes<lesser<Ints>>(vector); }

}  // namespace fastml::neighbors::FASTML_TIER
