#include "neighbors/code_probe.h"

namespace fastml {

void CodeProbe::aim(const Index& index, const double* query, Index::Scratch& scratch) {
  const Kernels& kernels = index.kernels();
  const Codes& codes = index.codes();
  const GridView grid = index.grid().view();
  int32_t* coordinates = scratch.coordinates.data();
  words_.resize(kernels.query_words(grid));
  kernels.locate(grid, query, coordinates);

  RoundedQuery rounded;
  if (codes.are_bits()) {
    rounded = {0, kernels.round_row(grid, coordinates, scratch.codes.data()).residual};
    pack_bits(scratch.codes.data(), codes.words_per_row(), words_.data());
  } else {
    rounded = kernels.round_query(grid, coordinates, words_.data());
  }
  const bool is_exact = index.grid().is_lossless && rounded.residual == 0 &&
                        kernels.is_grid_point(grid, query, coordinates);
  residual_ = is_exact ? 0 : codes.residual() + residual_in_steps(rounded.residual, grid.columns);
  usual_error_ = residual_ / std::sqrt(grid.columns);
  offset_ = rounded.offset;
  score_per_square_ = codes.are_bits() ? 1 : 0.5;
  steps_per_unit_ = index.grid().steps_per_unit;
}

}  // namespace fastml
