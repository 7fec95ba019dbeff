// Every row rounded to the grid, a byte or a bit to a column, in the tiles that a screen reads.
#pragma once

#include "core/buffer.h"
#include "neighbors/grid.h"
#include "neighbors/row_order.h"
#include "neighbors/tile_layout.h"

namespace fastml {

// Packs codes of 0 and 1, padded with zeros to a multiple of 32, into words.
void pack_bits(const uint8_t* codes, int64_t words, int32_t* packed);

// The length, in steps, of a residual that the kernels measured from fixed-point coordinates.
double residual_in_steps(int64_t squared_parts, int64_t columns);

class Codes {
 public:
  Codes() = default;
  Codes(const MatrixView& rows, const Grid& grid, const RowOrder& order, const Kernels& kernels,
        Team& team);

  bool empty() const { return words_.empty(); }
  bool are_bits() const { return norms_.empty(); }
  int64_t words_per_row() const { return layout_.words_per_row; }
  int64_t padded_columns() const { return layout_.words_per_row * (are_bits() ? 32 : 4); }
  int64_t bytes() const { return words_.bytes() + norms_.bytes(); }

  // No row lies more than this many steps from its codes, once clipped to the grid.
  double residual() const { return residual_; }
  int32_t norm(int64_t slot) const { return norms_[slot]; }

  // The tiles that hold slots [begin, end); `begin` starts a tile.
  Tiles tiles(int64_t begin, int64_t end) const;

  // Writes padded_columns() codes.
  void read(int64_t slot, uint8_t* codes) const;

 private:
  TileLayout layout_;
  int run_words_ = 0;
  Buffer<int32_t> words_, norms_;
  double residual_ = 0;
};

}  // namespace fastml
