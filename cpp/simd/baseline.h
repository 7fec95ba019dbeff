// The tier that runs anywhere: portable 128-bit vectors. It also documents the traits that every
// tier provides. Plain arithmetic needs no trait, since the compiler's vector types have it.
#pragma once

#include <cstdint>

#include "simd/target.h"

#define FASTML_END_TIER

namespace fastml::baseline {

struct Simd {
  using Ints = int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  using Halves = uint16_t __attribute__((vector_size(16)));
  using Bytes = uint8_t __attribute__((vector_size(16)));

  // The block of scores that fits the registers: this many vectors of rows by this many queries.
  static constexpr int kRowVectors = 2, kQueries = 4;

  // For the cost model: values that a screen reads in a cycle. bench/rates.py measures them.
  static constexpr int kCodesPerCycle = 8, kFloatsPerCycle = 3;

  // The range of the query's bytes in add_products and, with half sums, of each pair's sum.
  static constexpr int kLowestFactor = -127, kHighestFactor = 127;

  // What add_products adds to: two wrapping 16-bit sums to a lane, or else Ints.
  using Sums = Halves;

  // Adds to each lane the products of its four unsigned row bytes with the query's four.
  static Sums add_products(Sums sums, Ints rows, Ints query) {
    using Signed = int16_t __attribute__((vector_size(16)));
    const Halves even = Halves(Signed(Halves(query) << 8) >> 8), odd = Halves(Signed(query) >> 8);
    return sums + (Halves(rows) & 0xFF) * even + (Halves(rows) >> 8) * odd;
  }

  // With half sums: each lane's two signed halves, added and multiplied by a small factor.
  // The factor stands in both halves of its lane.
  static Ints join_halves(Sums sums, Ints factor) {
    return ((Ints(sums) << 16 >> 16) + (Ints(sums) >> 16)) * (factor >> 16);
  }

  // In each lane, the sum of the products of its two signed 16-bit halves.
  static Ints multiply_halves(Ints a, Ints b) {
    return (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
  }

  // a * b + c, fused or not.
  static Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }

  // Bit i is set if a[i] > b[i].
  static unsigned lanes_above(Ints a, Ints b) {
    const Ints bits = (a > b) & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }

  // A tier may also have these, which the grower otherwise does a word at a time:
  //
  //   uint64_t negative_bytes(Bytes bytes)       bit i is the highest of byte i
  //   Ints compress(Ints words, unsigned lanes)  the words whose bits are set, and then any others
};

}  // namespace fastml::baseline
