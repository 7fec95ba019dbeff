// AVX2 with FMA. See baseline.h for what each trait means.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "core/bits.h"
#include "simd/target.h"

FASTML_BEGIN_TARGET("avx2,fma,popcnt,prfchw")
#define FASTML_END_TIER FASTML_END_TARGET

namespace fastml::avx2 {

struct Simd {
  using Ints = int32_t __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
  using Bytes = uint8_t __attribute__((vector_size(32)));

  static constexpr int kRowVectors = 2, kQueries = 6;
  static constexpr int kCodesPerCycle = 42, kFloatsPerCycle = 11;

  // vpmaddubsw saturates above 255 * 128.
  static constexpr int kLowestFactor = -127, kHighestFactor = 127;

  // Widening every product would take a second multiply, and halve the speed.
  using Sums = uint16_t __attribute__((vector_size(32)));

  static Sums add_products(Sums sums, Ints rows, Ints query) {
    return sums + Sums(_mm256_maddubs_epi16(__m256i(rows), __m256i(query)));
  }

  static Ints join_halves(Sums sums, Ints factor) { return multiply_halves(Ints(sums), factor); }

  static Ints multiply_halves(Ints a, Ints b) {
    return Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
  }

  static Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }

  static unsigned lanes_above(Ints a, Ints b) { return _mm256_movemask_ps(__m256(a > b)); }

  static uint64_t negative_bytes(Bytes bytes) {
    return uint32_t(_mm256_movemask_epi8(__m256i(bytes)));
  }

  static Ints compress(Ints words, unsigned lanes) {
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kSetBits[lanes]));
    return Ints(_mm256_permutevar8x32_epi32(__m256i(words), order));
  }
};

}  // namespace fastml::avx2
