// How each kind of word adds to a score. A row's words are taken in one or more runs:
//
//   score = first(norms)
//   for each run:  sums = open(score);  sums = add(sums, word)...;  score = close(score, sums)
//
// so that the inner loop may use sums narrower than the score. `header` is the query's pair of
// words for the run. kQueries is how many queries fit the registers.
#pragma once

#include "neighbors/kernels/terms.h"

namespace fastml::neighbors::FASTML_TIER {

inline constexpr int kTileRows = kLanes * Simd::kRowVectors;
inline constexpr bool kHasHalfSums = !std::is_same_v<Simd::Sums, Ints>;

// What most scores share: one run, from zero.
template <class Vector>
struct PlainScore {
  using Sums = Vector;
  static constexpr bool kHasRuns = false;
  static constexpr int kQueries = 3;

  static Ints first(const Tiles&, int64_t) { return Ints{}; }
  static Sums open(Ints, const int32_t*) { return Sums{}; }
  float power;
};

// query . row - norm / 2
template <class Isa>
struct FullSumScore : PlainScore<typename Isa::Sums> {
  using Sums = typename Isa::Sums;
  static constexpr int kQueries = Isa::kQueries;

  static Ints first(const Tiles& tiles, int64_t row) { return -(load(tiles.norms + row) >> 1); }
  static Sums open(Ints score, const int32_t*) { return score; }
  static Sums add(Sums sums, Ints rows, Ints query) { return Isa::add_products(sums, rows, query); }
  static Ints close(Ints, Sums sums, const int32_t*) { return sums; }
};

// The same from 16-bit sums. Over a run, the magnitudes of the factors that feed a sum add up to
// at most kFactorBudget, so whatever the row, the sum has at most 255 * 257 + 1 = 2^16 possible
// values. The header holds the start that fits them into int16, and the run's multiplier.
template <class Isa>
struct HalfSumScore : FullSumScore<Isa> {
  using Sums = typename Isa::Sums;
  static constexpr bool kHasRuns = true;
  static constexpr int kFactorBudget = 257;

  static int64_t run_words(const Tiles& tiles) { return tiles.run_words; }
  static Sums open(Ints, const int32_t* header) { return Sums(broadcast(header[0])); }
  static Ints close(Ints score, Sums sums, const int32_t* header) {
    return score + Isa::join_halves(sums, broadcast(header[1]));
  }
};

using ProductScore = std::conditional_t<kHasHalfSums, HalfSumScore<Simd>, FullSumScore<Simd>>;

// 2 * sum(min(query, row)) - sum(row), since |a - b| = a + b - 2 min(a, b).
template <class Isa>
struct OverlapScore : PlainScore<typename Isa::Sums> {
  using Sums = typename Isa::Sums;
  static constexpr bool kHasRuns = kHasHalfSums;

  static int64_t run_words(const Tiles&) { return INT16_MAX / (2 * 255); }
  static Ints first(const Tiles& tiles, int64_t row) { return -load(tiles.norms + row); }
  static Sums add(Sums sums, Ints rows, Ints query) {
    return Isa::add_products(sums, Ints(lesser(Bytes(rows), Bytes(query))), broadcast(0x01010101));
  }
  static Ints close(Ints score, Sums sums, const int32_t*) {
    if constexpr (kHasHalfSums) {
      return score + Isa::join_halves(sums, broadcast(0x00020002));
    } else {
      return score + sums + sums;
    }
  }
};

// Minus the largest difference of two bytes.
struct WidestGapScore : PlainScore<Bytes> {
  static Sums add(Sums sums, Ints rows, Ints query) {
    const Bytes a = Bytes(rows), b = Bytes(query);
    return greater(sums, Bytes(greater(a, b) - lesser(a, b)));
  }
  static Ints close(Ints, Sums sums, const int32_t*) {
    sums = greater(sums, Bytes(Ints(sums) >> 16));
    return -(Ints(greater(sums, Bytes(Ints(sums) >> 8))) & 0xFF);
  }
};

// The number of equal bytes.
struct MatchScore : PlainScore<Bytes> {
  static constexpr bool kHasRuns = true;

  static int64_t run_words(const Tiles&) { return UINT8_MAX; }
  static Sums add(Sums sums, Ints rows, Ints query) {
    return sums - Bytes(Bytes(rows) == Bytes(query));
  }
  static Ints close(Ints score, Sums sums, const int32_t*) {
    const Ints pairs = (Ints(sums) & 0x00FF00FF) + (Ints(sums) >> 8 & 0x00FF00FF);
    return score + (pairs & 0xFFFF) + (pairs >> 16);
  }
};

// Minus a float32 total, as an integer that orders as the number does. Differences, unlike a dot
// product, do not cancel far from the centre.
template <Norm kNorm>
struct FloatScore : PlainScore<Floats> {
  static constexpr int kQueries = kNorm == Norm::kL2 ? Simd::kQueries : 3;

  Sums add(Sums sums, Ints rows, Ints query) const {
    if constexpr (kNorm == Norm::kDot) {
      return Simd::multiply_add(-Floats(rows), Floats(query), sums);
    } else {
      return add_term<kNorm>(sums, Floats(rows) - Floats(query), power);
    }
  }
  static Ints close(Ints, Sums sums, const int32_t*) {
    const Ints bits = Ints(sums);
    return kNorm == Norm::kDot ? -(bits ^ (bits >> 31 & INT32_MAX)) : -bits;
  }
};

}  // namespace fastml::neighbors::FASTML_TIER
