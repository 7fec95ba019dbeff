#include "neighbors/codes.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/bits.h"

namespace fastml {

void pack_bits(const uint8_t* codes, int64_t words, int32_t* packed) {
  auto* bytes = reinterpret_cast<uint8_t*>(packed);
  for (int64_t i = 0; i < 4 * words; ++i) bytes[i] = bits_of(codes + 8 * i);
}

double residual_in_steps(int64_t squared_parts, int64_t columns) {
  // Each coordinate was itself rounded: by half a part, and a trace for its float64 arithmetic.
  return (std::sqrt(squared_parts) + 0.501 * std::sqrt(columns)) / kPartsPerStep;
}

Codes::Codes(const MatrixView& rows, const Grid& grid, const RowOrder& order,
             const Kernels& kernels, Team& team)
    : layout_{kernels.tile_rows, divide_up(rows.columns, grid.top == 1 ? 32 : 4)},
      run_words_(grid.run_words) {
  const int64_t tile_rows = layout_.tile_rows, padded_slots = round_up(order.slots(), tile_rows);
  words_ = Buffer<int32_t>(padded_slots * words_per_row());
  if (grid.top > 1) norms_ = Buffer<int32_t>(padded_slots);

  const GridView view = grid.view();
  const int64_t lookahead = rows.rows_to_prefetch();
  std::mutex mutex;
  int64_t largest_residual = 0;
  const auto encode_tiles = [&](int64_t begin, int64_t end, int) {
    std::vector<double> values(rows.columns);
    std::vector<int32_t> coordinates(rows.columns), bits(words_per_row());
    std::vector<uint8_t> codes(padded_columns());
    int64_t residual = 0;
    for (int64_t slot = begin * tile_rows; slot < end * tile_rows; ++slot) {
      if (slot + lookahead < order.slots()) rows.prefetch_row(order.first_row(slot + lookahead));
      // The last tile is filled up with the last row.
      kernels.read_row(rows, order.first_row(std::min(slot, order.slots() - 1)), values.data());
      kernels.locate(view, values.data(), coordinates.data());
      const RoundedRow rounded = kernels.round_row(view, coordinates.data(), codes.data());
      residual = std::max(residual, rounded.residual);
      if (are_bits()) {
        pack_bits(codes.data(), words_per_row(), bits.data());
        layout_.put(bits.data(), slot, words_.data());
      } else {
        layout_.put(codes.data(), slot, words_.data());
        norms_[slot] = rounded.norm;
      }
    }
    const std::lock_guard lock(mutex);
    largest_residual = std::max(largest_residual, residual);
  };
  team.run_ranges(padded_slots / tile_rows, tile_rows * (2 * rows.columns + 50), encode_tiles);
  residual_ = grid.is_lossless ? 0 : residual_in_steps(largest_residual, rows.columns);
}

Tiles Codes::tiles(int64_t begin, int64_t end) const {
  return {.words = words_.data() + layout_.first_word(begin),
          .norms = are_bits() ? nullptr : norms_.data() + begin,
          .words_per_row = words_per_row(),
          .run_words = run_words_,
          .first_slot = begin,
          .count = divide_up(end - begin, layout_.tile_rows)};
}

void Codes::read(int64_t slot, uint8_t* codes) const {
  layout_.get(words_.data(), slot, codes);
  if (!are_bits()) return;
  // Spreads each byte's bits over eight bytes, from the end so that none is overwritten unread.
  for (int64_t i = 4 * words_per_row() - 1; i >= 0; --i) {
    const uint64_t in_place = codes[i] * uint64_t{0x0101010101010101} & 0x8040201008040201;
    const uint64_t eight = (in_place + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
    std::memcpy(codes + 8 * i, &eight, sizeof eight);
  }
}

}  // namespace fastml
