// Arm NEON with the dot-product extension. See baseline.h for what each trait means.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "simd/target.h"

#if defined(__clang__)
FASTML_BEGIN_TARGET("dotprod")
#else
FASTML_BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif
#define FASTML_END_TIER FASTML_END_TARGET

namespace fastml::neon {

struct Simd {
  using Ints = int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  using Bytes = uint8_t __attribute__((vector_size(16)));

  static constexpr int kRowVectors = 4, kQueries = 5;
  static constexpr int kCodesPerCycle = 40, kFloatsPerCycle = 6;

  // udot takes both sides unsigned.
  static constexpr int kLowestFactor = 0, kHighestFactor = 255;
  using Sums = Ints;

  static Sums add_products(Sums sums, Ints rows, Ints query) {
    return Ints(vdotq_u32(uint32x4_t(sums), uint8x16_t(rows), uint8x16_t(query)));
  }

  static Ints multiply_halves(Ints a, Ints b) {
    const int16x8_t x = int16x8_t(a), y = int16x8_t(b);
    return Ints(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
  }

  static Floats multiply_add(Floats a, Floats b, Floats c) {
    return Floats(vfmaq_f32(float32x4_t(c), float32x4_t(a), float32x4_t(b)));
  }

  static unsigned lanes_above(Ints a, Ints b) {
    return vaddvq_s32(int32x4_t((a > b) & Ints{1, 2, 4, 8}));
  }
};

}  // namespace fastml::neon
