// What one coordinate adds to a float32 total, in each norm.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

// A float's bits, read as an integer, are nearly its logarithm. See kPowerExcess.
inline Floats roughly_raised(Floats x, float power) {
  constexpr float kOne = 0x3F800000, kHuge = 0x7F000000;
  const Floats bits = Simd::multiply_add(__builtin_convertvector(Ints(x), Floats), power - Floats{},
                                         kOne * (1 - power) - Floats{});
  return Floats(__builtin_convertvector(lesser(greater(bits, Floats{}), kHuge - Floats{}), Ints));
}

// `parameter` is the power for Norm::kPower, and for kMismatches the largest difference that may
// still be a match.
template <Norm kNorm>
inline Floats add_term(Floats totals, Floats difference, float parameter) {
  const Floats gap = Floats(Ints(difference) & INT32_MAX);
  if constexpr (kNorm == Norm::kL2) return Simd::multiply_add(difference, difference, totals);
  if constexpr (kNorm == Norm::kL1) return totals + gap;
  if constexpr (kNorm == Norm::kMax) return greater(totals, gap);
  if constexpr (kNorm == Norm::kMismatches) return gap > parameter ? totals + 1 : totals;
  if constexpr (kNorm == Norm::kPower) return totals + roughly_raised(gap, parameter);
  // NaN fails the first comparison, and adds nothing.
  if constexpr (kNorm == Norm::kKnownL1) {
    return totals + lesser(greater(gap, Floats{}), 1 - Floats{});
  }
  if constexpr (kNorm == Norm::kKnownL2)
    return add_term<Norm::kL2>(totals, greater(gap, Floats{}), 0);
}

}  // namespace fastml::neighbors::FASTML_TIER
