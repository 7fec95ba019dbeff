// How each kind of word adds to a score. A row's words are taken in one or more runs:
//
//   score = first(norms)
//   for each run:  sums = open(score);  sums = add(sums, word)...;  score = close(score, sums)
//
// so that the inner loop may use sums narrower than the score. `header` is the query's pair of
// words for the run.
#pragma once

namespace fastml::FASTML_TIER {

using Ints = Simd::Ints;

inline constexpr int kLanes = sizeof(Ints) / sizeof(int32_t);
inline constexpr int kTileRows = kLanes * Simd::kRowVectors;
inline constexpr bool kHasHalfSums = !std::is_same_v<Simd::Sums, Ints>;

inline Ints broadcast(int32_t word) { return word - Ints{}; }

inline Ints load(const int32_t* words) {
  Ints vector;
  std::memcpy(&vector, words, sizeof vector);
  return vector;
}

// query . row - |row - pivot|^2 / 2
template <class Isa>
struct FullSumScore {
  using Sums = typename Isa::Sums;
  static constexpr bool kHasRuns = false;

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

using ByteScore = std::conditional_t<kHasHalfSums, HalfSumScore<Simd>, FullSumScore<Simd>>;

// Minus the number of bits that differ.
struct BitScore {
  using Sums = Simd::Bytes;
  static constexpr bool kHasRuns = true;

  static int64_t run_words(const Tiles&) { return 31; }  // a byte counts up to 31 * 8
  static Ints first(const Tiles&, int64_t) { return Ints{}; }
  static Sums open(Ints, const int32_t*) { return Sums{}; }
  static Sums add(Sums sums, Ints rows, Ints query) {
    return sums + Simd::count_bits(Sums(rows ^ query));
  }
  static Ints close(Ints score, Sums sums, const int32_t*) {
    const Ints pairs = (Ints(sums) & 0x00FF00FF) + (Ints(sums) >> 8 & 0x00FF00FF);
    return score - (pairs & 0xFFFF) - (pairs >> 16);
  }
};

// Minus the bit pattern of the float32 squared distance, which orders as the number does.
// Differences, unlike a dot product, do not cancel far from the centre.
struct FloatScore {
  using Sums = Simd::Floats;
  static constexpr bool kHasRuns = false;

  static Ints first(const Tiles&, int64_t) { return Ints{}; }
  static Sums open(Ints, const int32_t*) { return Sums{}; }
  static Sums add(Sums sums, Ints rows, Ints query) {
    return Simd::add_square(sums, Sums(rows) - Sums(query));
  }
  static Ints close(Ints, Sums sums, const int32_t*) { return -Ints(sums); }
};

}  // namespace fastml::FASTML_TIER
