// Stable partitions in two. Each value is written to both sides, of which one advances, so there is
// no branch to mispredict.
#pragma once

#include "tree/kernels/sums.h"

namespace fastml::tree::FASTML_TIER {

// Moves the values that go left to the front, and the others to `spare`, whose number it returns.
// `is_right(i)` tells of one value, and `right_lanes(i)` of the words of a vector from there.
template <class T, class Isa = Simd>
int64_t set_right_aside(std::span<T> span, T* spare, auto is_right, auto right_lanes) {
  T* values = span.data();
  const int64_t count = span.size();
  int64_t i = 0, right = 0;
  if constexpr (requires { Isa::compress(Ints{}, 0); }) {
    constexpr int kStep = sizeof(Ints) / sizeof(T);
    for (; i + kStep <= count; i += kStep) {
      const Ints words = load(values + i);
      const unsigned lanes = right_lanes(i);
      store(Isa::compress(words, lanes ^ ((1u << kLanes) - 1)), values + (i - right));
      store(Isa::compress(words, lanes), spare + right);
      right += std::popcount(lanes) / (kLanes / kStep);
    }
  }
  for (; i < count; ++i) {
    const bool goes_right = is_right(i);
    values[i - right] = spare[right] = values[i];
    right += goes_right;
  }
  return right;
}

template <class T>
void partition_values(std::span<T> values, const int32_t* branches, T* spare) {
  const auto right_lanes = [=](int64_t i) {
    const Ints some = load(branches + i);
    return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
      const Ints by_word = __builtin_shufflevector(some, some, (kLane * 4 / sizeof(T))...);
      return Simd::lanes_above(by_word, Ints{});
    }(std::make_index_sequence<kLanes>());
  };
  const int64_t right =
      set_right_aside(values, spare, [=](int64_t i) { return branches[i]; }, right_lanes);
  std::copy_n(spare, right, values.end() - right);
}

inline void partition_order(std::span<uint32_t> order, const uint32_t* places, uint32_t middle,
                            uint32_t* spare) {
  uint32_t* entries = order.data();
#pragma GCC unroll 8
  for (size_t i = 0; i < order.size(); ++i) entries[i] = places[opaque(entries[i])];
  const int64_t right = set_right_aside(
      order, spare, [=](int64_t i) { return entries[i] >= middle; },
      [=](int64_t i) {
        return Simd::lanes_above(load(entries + i), int32_t(middle - 1) - Ints{});
      });
  for (int64_t i = 0; i < right; ++i) entries[middle + i] = spare[i] - middle;
}

}  // namespace fastml::tree::FASTML_TIER
