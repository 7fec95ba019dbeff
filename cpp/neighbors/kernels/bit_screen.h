// The screen for rows of bits. A vector holds one column of many rows (see BitLayout), so a query
// reads only the columns in which it has a one, and adds them up as a circuit would.
#pragma once

#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

inline constexpr int kBitTileRows = 8 * sizeof(Ints);

// Adds `a` and `b` to one digit of a counter, and returns the carry.
inline Ints add_with_carry(Ints& digit, Ints a, Ints b) {
  const Ints odd = a ^ b, carry = (a & b) | (odd & digit);
  digit ^= odd;
  return carry;
}

// Adds 2^kDigits columns to so many digits, and returns the carry.
template <int kDigits>
[[gnu::always_inline]] inline Ints add_columns(Ints* digits, const Ints* tile,
                                               const int32_t* columns) {
  if constexpr (kDigits == 0) {
    return tile[*columns];
  } else {
    const Ints a = add_columns<kDigits - 1>(digits, tile, columns);
    const Ints b = add_columns<kDigits - 1>(digits, tile, columns + (1 << (kDigits - 1)));
    return add_with_carry(digits[kDigits - 1], a, b);
  }
}

inline void record_bit_hits(const Ints* score, int n_digits, int64_t first_slot, Lookup& lookup) {
  const int32_t threshold = std::min(lookup.threshold, (1 << n_digits) - 1);
  Ints is_above = Ints{};
  for (int d = 0; d < n_digits; ++d) {
    is_above = threshold >> d & 1 ? is_above & score[d] : is_above | score[d];
  }
  if (threshold < 0) is_above = ~Ints{};
  Hit* next = lookup.hits;
  for (unsigned lanes = Simd::lanes_above((is_above != 0) & 1, Ints{}); lanes; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    for (uint32_t rows = is_above[lane]; rows; rows &= rows - 1) {
      const int row = std::countr_zero(rows);
      int32_t value = 0;
      for (int d = n_digits - 1; d >= 0; --d) value = 2 * value + (score[d][lane] >> row & 1);
      *next++ = {static_cast<uint32_t>(first_slot + 32 * lane + row), value};
    }
  }
  lookup.hits = next;
}

// A score starts as the row's number of zeros, and gains 2 for each one shared with the query.
inline void screen_bits(const Tiles& tiles, Lookup* lookups, int count) {
  constexpr int kLowDigits = std::countr_zero(unsigned{BitLayout::kGroup});
  const BitLayout layout = {kBitTileRows, tiles.bit_columns};
  const int n_digits = layout.n_digits();
  for (int64_t t = 0; t < tiles.count; ++t) {
    const Ints* tile = reinterpret_cast<const Ints*>(tiles.words) + t * 32 * tiles.words_per_row;
    const Ints* zeros = tile + layout.first_digit();
    for (Lookup& lookup : std::span(lookups, count)) {
      Ints score[BitLayout::kMaxDigits], low[kLowDigits];
      FASTML_UNROLL for (int d = 0; d < kLowDigits; ++d) low[d] = zeros[1 + d];
      const Ints* high = zeros;
      const int32_t *columns = lookup.words + 1, *end = columns + lookup.words[0];
      for (; columns < end; columns += BitLayout::kGroup, high = score) {
        Ints carry = add_columns<kLowDigits>(low, tile, columns);
        for (int d = 1 + kLowDigits; d < n_digits; ++d) {
          const Ints digit = high[d];
          score[d] = digit ^ carry;
          carry &= digit;
        }
      }
      score[0] = zeros[0];
      FASTML_UNROLL for (int d = 0; d < kLowDigits; ++d) score[1 + d] = low[d];
      record_bit_hits(score, n_digits, tiles.first_slot + t * kBitTileRows, lookup);
    }
  }
}

}  // namespace fastml::neighbors::FASTML_TIER
