// Values as integers that order as they do, and sorting by such keys.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/batches.h"
#include "core/buffer.h"
#include "core/matrix.h"

namespace fastml::tree {

inline constexpr uint32_t kMissingKey = UINT32_MAX;

// Adding 0 makes -0 equal to it.
inline uint32_t key_of(float value) {
  const uint32_t bits = std::bit_cast<uint32_t>(value + 0.0f);
  return value != value ? kMissingKey : bits ^ (uint32_t(int32_t(bits) >> 31) | 1u << 31);
}

inline double cell_at(const MatrixView& cells, int64_t row, int64_t column) {
  const std::byte* place = cells.row(row) + column * cells.column_stride;
  return with_type(cells.element, [&](auto zero) -> double {
    return *reinterpret_cast<const decltype(zero)*>(place);
  });
}

inline void check_value(double value) {
  if (std::abs(value) > kLargestValue) throw BadValue();
}

struct Keyed {
  uint32_t index, key;
};

inline void for_each_keyed(const Keyed* all, int64_t count, auto take) {
  load_then_put(
      count, [=](int64_t i) { return std::bit_cast<uint64_t>(all[i]); },
      [&](uint64_t each) { take(std::bit_cast<Keyed>(each)); });
}

// A stable radix sort on the lowest kBits * kPasses bits. Returns `from` or `spare`, whichever ends
// up with the result.
template <int kBits, int kPasses>
Keyed* radix_sort(Keyed* from, Keyed* spare, int64_t count) {
  constexpr int kDigits = 1 << kBits;
  const auto digit = [](Keyed each, int pass) { return each.key >> pass * kBits & (kDigits - 1); };
  uint32_t places[kPasses][kDigits] = {};
  for_each_keyed(from, count, [&](Keyed each) {
    for (int pass = 0; pass < kPasses; ++pass) ++places[pass][digit(each, pass)];
  });
#pragma GCC unroll 6
  for (int pass = 0; pass < kPasses; ++pass, std::swap(from, spare)) {
    uint32_t* next = places[pass];
    std::exclusive_scan(next, next + kDigits, next, 0u);
    // A batch's places are all taken before any entry is stored, as in load_then_put().
    constexpr int kBatch = 4;
    int64_t i = 0;
    for (; i + kBatch <= count; i += kBatch) {
      uint64_t entries[kBatch], taken[kBatch];
      for (int j = 0; j < kBatch; ++j) entries[j] = opaque(std::bit_cast<uint64_t>(from[i + j]));
      for (int j = 0; j < kBatch; ++j)
        taken[j] = next[digit(std::bit_cast<Keyed>(entries[j]), pass)]++;
      for (int j = 0; j < kBatch; ++j) spare[taken[j]] = std::bit_cast<Keyed>(entries[j]);
    }
    for (; i < count; ++i) spare[next[digit(from[i], pass)]++] = from[i];
  }
  return from;
}

// Sorts by keys of at most so many bits, and ties by their indices, which must come rising.
inline Keyed* sort_by_key(Keyed* from, Keyed* spare, int64_t count, int bits) {
  if (count <= 32) {
    // Counting the lesser entries takes no branch.
    const auto whole = [](Keyed each) { return std::bit_cast<uint64_t>(each); };
    for (Keyed each : std::span(from, count)) {
      int place = 0;
      for (Keyed other : std::span(from, count)) place += whole(other) < whole(each);
      spare[place] = each;
    }
    return spare;
  }
  if (bits <= 8) return radix_sort<8, 1>(from, spare, count);
  if (count < 128) return (bits <= 18 ? radix_sort<6, 3> : radix_sort<6, 6>)(from, spare, count);
  if (bits <= 16) return radix_sort<8, 2>(from, spare, count);
  if (count < 2048) return (bits <= 24 ? radix_sort<8, 3> : radix_sort<8, 4>)(from, spare, count);
  return (bits <= 22 ? radix_sort<11, 2> : radix_sort<11, 3>)(from, spare, count);
}

// The indices of the values, from the least, with ties in their order. `scratch` holds the result.
inline const Keyed* sort_by_value(std::span<const double> values, Scratch<Keyed>& scratch) {
  const int64_t count = values.size();
  Keyed* keyed = scratch.for_at_least(2 * count);
  for (int64_t i = 0; i < count; ++i) keyed[i] = {uint32_t(i), key_of(values[i])};
  keyed = sort_by_key(keyed, keyed + count, count, 32);
  // Values that are equal as float32 may still differ.
  const auto value = [&](Keyed each) { return values[each.index]; };
  const std::span<Keyed> all(keyed, count);
  if (!std::ranges::is_sorted(all, {}, value)) std::ranges::stable_sort(all, {}, value);
  return keyed;
}

}  // namespace fastml::tree
