// Where a row's words lie in a run of tiles (see Tiles in kernels.h).
#pragma once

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

 private:
  static void copy_words(const char* from, int64_t from_stride, char* to, int64_t to_stride,
                         int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, 4);
  }
};

}  // namespace fastml::neighbors
