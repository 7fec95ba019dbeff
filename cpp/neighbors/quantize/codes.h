// Every point as the scalar quantizer rounds it, a byte or a bit to a column, for a screen to read.
#pragma once

#include <span>

#include "core/buffer.h"
#include "neighbors/quantize/bit_layout.h"
#include "neighbors/quantize/scalar_quantizer.h"
#include "neighbors/quantize/tile_layout.h"

namespace fastml::neighbors {

// The length, in steps, of a residual that the kernels measured from fixed-point coordinates.
double residual_in_steps(int64_t parts, const QuantizerView& quantizer);

class Codes {
 public:
  Codes() = default;
  Codes(const MatrixView& rows, std::span<const uint32_t> row_of_slot, const Metric& metric,
        const ScalarQuantizer& quantizer, bool expects_many_hits, const Kernels& kernels,
        ThreadPool& pool);

  bool empty() const { return words_.empty(); }
  bool are_bits() const { return norms_.empty(); }
  const BitLayout& bit_layout() const { return bit_layout_; }
  int64_t tile_rows() const { return tile_rows_; }
  int64_t words_per_row() const { return layout_.words_per_row; }
  int64_t bytes() const { return words_.bytes() + norms_.bytes(); }

  // No point lies more than this many steps from its codes, once clipped to the cube.
  double residual() const { return residual_; }
  // For inner products: no point's codes lie more than this many steps from the quantizer's middle.
  double extent() const { return extent_; }
  int32_t norm(int64_t slot) const { return norms_[slot]; }
  void prefetch_norm(int64_t slot) const { __builtin_prefetch(&norms_[slot]); }

  // The tiles that hold slots [begin, end); `begin` starts a tile. They may be made in `scratch`.
  Tiles tiles(int64_t begin, int64_t end, Scratch<int32_t>& scratch) const;

  // Long rows lie one after another, since reading one alone would touch a cache line for each of
  // its words in a tile. Otherwise this has no data. There is space to read a vector past the last
  // row.
  const MatrixView& plain_rows() const { return plain_rows_; }

  // Returns the slot's codes, perhaps written to `scratch`, which holds the columns and three more.
  const uint8_t* read(int64_t slot, uint8_t* scratch) const;

 private:
  TileLayout layout_;
  BitLayout bit_layout_;
  int64_t tile_rows_ = 0;
  int run_words_ = 0;
  decltype(Kernels::to_tiles) to_tiles_ = nullptr;
  Buffer<int32_t> words_, norms_;
  MatrixView plain_rows_;
  double residual_ = 0, extent_ = 0;
};

}  // namespace fastml::neighbors
