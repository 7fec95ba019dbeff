// Where rows of bits lie. A tile holds column 0 of its rows, then column 1, and so on. After the
// rows' own columns come one of zeros, and then the binary digits of each row's number of zeros.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/buffer.h"

namespace fastml::neighbors {

struct BitLayout {
  static constexpr int kGroup = 16;      // a query's columns are added this many at a time
  static constexpr int kMaxDigits = 16;  // enough for ScalarQuantizer::kMaxCodedColumns

  int64_t tile_rows = 0, columns = 0;

  // Of a score, which is at most twice the columns.
  int n_digits() const { return std::bit_width<uint64_t>(2 * std::max<int64_t>(columns, kGroup)); }
  int64_t first_digit() const { return columns + 1; }
  int64_t words_per_row() const { return divide_up(first_digit() + n_digits(), 32); }

  // Rows come in order. `eight` gathers them, has 32 bytes for each word, and starts as zeros.
  void put(const uint8_t* __restrict codes, int64_t slot, uint8_t* __restrict eight,
           int32_t* tiles) const {
    const int shift = slot % 8;
    const uint8_t bit = 1 << shift;
    uint16_t zeros = columns;
    for (int64_t j = 0, count = columns; j < count; ++j) {
      eight[j] |= -codes[j] & bit;
      zeros -= codes[j];
    }
    for (int d = 0; d < n_digits(); ++d) eight[first_digit() + d] |= (zeros >> d & 1) << shift;
    if (shift < 7) return;
    uint8_t* place = reinterpret_cast<uint8_t*>(tiles) + first_byte(slot);
    const int64_t count = 32 * words_per_row(), stride = tile_rows / 8;
    for (int64_t j = 0; j < count; ++j) place[j * stride] = eight[j];
    std::fill_n(eight, count, 0);
  }

  void get(const int32_t* tiles, int64_t slot, uint8_t* __restrict codes) const {
    const uint8_t* place = reinterpret_cast<const uint8_t*>(tiles) + first_byte(slot);
    for (int64_t j = 0, stride = tile_rows / 8; j < columns; ++j) {
      codes[j] = place[j * stride] >> slot % 8 & 1;
    }
  }

  // A query for the screen: how many columns follow, then those in which it has a one, filled up
  // to whole groups with the column of zeros. Returns the number of ones.
  int64_t list_ones(const uint8_t* codes, std::vector<int32_t>& words) const {
    words.resize(1 + columns + kGroup);
    int64_t ones = 0;
    for (int64_t j = 0; j < columns; ++j) {
      words[1 + ones] = j;
      ones += codes[j];
    }
    std::fill_n(&words[1 + ones], kGroup, columns);
    words[0] = round_up(std::max<int64_t>(ones, 1), kGroup);
    return ones;
  }

 private:
  int64_t first_byte(int64_t slot) const {
    return (slot - slot % tile_rows) * 4 * words_per_row() + slot % tile_rows / 8;
  }
};

}  // namespace fastml::neighbors
