// AVX2 with FMA. See baseline.h for what each trait means.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "simd/target.h"

FASTML_BEGIN_TARGET("avx2,fma")
#define FASTML_END_TIER FASTML_END_TARGET

namespace fastml::avx2 {

struct Simd {
  using Ints = int32_t __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
  using Bytes = uint8_t __attribute__((vector_size(32)));

  static constexpr int kRowVectors = 2, kQueries = 6;

  // vpmaddubsw saturates above 2 * 255 * 64.
  static constexpr int kLowestFactor = -64, kHighestFactor = 64;

  // Widening every product would take a second multiply, and halve the speed.
  using Sums = uint16_t __attribute__((vector_size(32)));

  static Sums add_products(Sums sums, Ints rows, Ints query) {
    return sums + Sums(_mm256_maddubs_epi16(__m256i(rows), __m256i(query)));
  }

  static Ints join_halves(Sums sums, Ints factor) {
    return Ints(_mm256_madd_epi16(__m256i(sums), __m256i(factor)));
  }

  static Bytes count_bits(Bytes bytes) {
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    return Bytes(_mm256_shuffle_epi8(table, __m256i(bytes & 15))) +
           Bytes(_mm256_shuffle_epi8(table, __m256i(bytes >> 4)));
  }

  static Floats add_square(Floats sums, Floats x) { return _mm256_fmadd_ps(x, x, sums); }

  static unsigned lanes_above(Ints a, Ints b) { return _mm256_movemask_ps(__m256(a > b)); }
};

}  // namespace fastml::avx2
