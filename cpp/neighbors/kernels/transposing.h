// From rows that lie one after another to tiles.
#pragma once

#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

// Interleaves the low or the high halves of each group of four lanes, which is one instruction.
template <int kHalf, size_t... kLane>
inline Ints interleave(Ints a, Ints b, std::index_sequence<kLane...>) {
  return __builtin_shufflevector(
      a, b, (kLane / 4 * 4 + 2 * kHalf + kLane % 4 / 2 + kLane % 2 * kLanes)...);
}

// Four words of every fourth row, for as many rows as a vector has groups of four lanes.
template <int kGroups = kLanes / 4>
inline auto gather_groups(const int32_t* first, int64_t stride) {
  if constexpr (kGroups == 1) {
    using Four = int32_t __attribute__((vector_size(16)));
    return load<Four>(first);
  } else {
    const auto low = gather_groups<kGroups / 2>(first, stride);
    const auto high = gather_groups<kGroups / 2>(first + kGroups / 2 * stride, stride);
    return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
      return __builtin_shufflevector(low, high, kLane...);
    }(std::make_index_sequence<4 * kGroups>());
  }
}

inline void to_tiles(const int32_t* rows, int64_t count, int64_t width, int32_t* tiles) {
  constexpr auto kAll = std::make_index_sequence<kLanes>();
  for (int64_t row = 0; row < count * kTileRows; row += kLanes, rows += kLanes * width) {
    int32_t* place = tiles + row / kTileRows * kTileRows * width + row % kTileRows;
    for (int64_t next = 0; next < width; next += 4) {
      const int64_t word = std::min(next, width - 4);  // the last four may overlap those before
      Ints in[4];
      FASTML_UNROLL for (int r = 0; r < 4; ++r) in[r] =
          gather_groups(rows + r * width + word, 4 * width);
      FASTML_UNROLL for (int line = 0; line < kLanes / 4; ++line) {
        __builtin_prefetch(rows + 2 * kLanes * width + kLanes * word + 16 * line);
      }
      const Ints a = interleave<0>(in[0], in[2], kAll), b = interleave<0>(in[1], in[3], kAll);
      const Ints c = interleave<1>(in[0], in[2], kAll), d = interleave<1>(in[1], in[3], kAll);
      store(interleave<0>(a, b, kAll), place + word * kTileRows);
      store(interleave<1>(a, b, kAll), place + (word + 1) * kTileRows);
      store(interleave<0>(c, d, kAll), place + (word + 2) * kTileRows);
      store(interleave<1>(c, d, kAll), place + (word + 3) * kTileRows);
    }
  }
}

}  // namespace fastml::neighbors::FASTML_TIER
