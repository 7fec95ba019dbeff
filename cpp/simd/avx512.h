// AVX-512 with VNNI. See baseline.h for what each trait means.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "simd/target.h"

FASTML_BEGIN_TARGET("avx2,fma,popcnt,prfchw,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#define FASTML_END_TIER FASTML_END_TARGET

namespace fastml::avx512 {

struct Simd {
  using Ints = int32_t __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));
  using Bytes = uint8_t __attribute__((vector_size(64)));

  static constexpr int kRowVectors = 4, kQueries = 6;
  static constexpr int kCodesPerCycle = 100, kFloatsPerCycle = 16;
  static constexpr int kLowestFactor = -128, kHighestFactor = 127;
  using Sums = Ints;

  static Sums add_products(Sums sums, Ints rows, Ints query) {
    return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(rows), __m512i(query)));
  }

  static Ints multiply_halves(Ints a, Ints b) {
    return Ints(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }

  static Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }

  static unsigned lanes_above(Ints a, Ints b) {
    return _mm512_cmpgt_epi32_mask(__m512i(a), __m512i(b));
  }

  static uint64_t negative_bytes(Bytes bytes) { return _mm512_movepi8_mask(__m512i(bytes)); }

  static Ints compress(Ints words, unsigned lanes) {
    return Ints(_mm512_maskz_compress_epi32(lanes, __m512i(words)));
  }
};

}  // namespace fastml::avx512
