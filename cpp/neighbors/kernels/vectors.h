// The vector types of the tier being compiled, and the small operations that every kernel uses.
#pragma once

#include "core/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

using namespace fastml::FASTML_TIER;

inline Ints broadcast(int32_t word) { return word - Ints{}; }

template <class Vector>
inline Vector lesser(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
inline Vector greater(Vector a, Vector b) {
  return a > b ? a : b;
}

}  // namespace fastml::neighbors::FASTML_TIER
