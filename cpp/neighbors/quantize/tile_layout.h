// Where a row's words lie in a run of tiles (see Tiles in kernels.h).
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace fastml::neighbors {

struct TileLayout {
  int64_t tile_rows = 0;  // a power of two
  int64_t words_per_row = 0;

  int64_t first_word(int64_t slot) const {
    const int64_t lane = slot & (tile_rows - 1);
    return (slot - lane) * words_per_row + lane;
  }

  void put(const void* row, int64_t slot, int32_t* tiles) const {
    copy_words(static_cast<const char*>(row), 4, reinterpret_cast<char*>(tiles + first_word(slot)),
               4 * tile_rows, words_per_row);
  }

  void get(const int32_t* tiles, int64_t slot, void* row) const {
    copy_words(reinterpret_cast<const char*>(tiles + first_word(slot)), 4 * tile_rows,
               static_cast<char*>(row), 4, words_per_row);
  }

  // `put` for whole tiles of rows that lie one after another, by transposing 4 x 4 words at a time.
  void put_all(const int32_t* rows, int64_t count, int32_t* tiles) const {
    using Four = int32_t __attribute__((vector_size(16)));
    const auto low = [](Four a, Four b) { return Four{a[0], b[0], a[1], b[1]}; };
    const auto high = [](Four a, Four b) { return Four{a[2], b[2], a[3], b[3]}; };
    const int64_t width = words_per_row, stride = tile_rows;
    for (int64_t slot = 0; slot < count; slot += 4, rows += 4 * width) {
      int32_t* place = tiles + first_word(slot);
      for (int64_t next = 0; next < width; next += 4) {
        const int64_t i = std::min(next, width - 4);  // the last four may overlap those before
        __builtin_prefetch(rows + 4 * width + 4 * i);
        Four in[4];
        for (int r = 0; r < 4; ++r) std::memcpy(&in[r], rows + r * width + i, sizeof(Four));
        const Four a = low(in[0], in[2]), b = low(in[1], in[3]);
        const Four c = high(in[0], in[2]), d = high(in[1], in[3]);
        const Four out[4] = {low(a, b), high(a, b), low(c, d), high(c, d)};
        for (int w = 0; w < 4; ++w) std::memcpy(place + (i + w) * stride, &out[w], sizeof(Four));
      }
    }
  }

 private:
  static void copy_words(const char* from, int64_t from_stride, char* to, int64_t to_stride,
                         int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, 4);
  }
};

}  // namespace fastml::neighbors
