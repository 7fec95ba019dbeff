#include "neighbors/code_probe.h"

#include <algorithm>
#include <cmath>

#include "neighbors/direction.h"

namespace fastml {

void CodeProbe::aim(const double* point, const ReducedQuery& reduced, Index::Scratch& scratch) {
  const Projection* projection = reduced.projection;
  codes_ = projection ? &projection->codes() : &index_.codes();
  if (index_.grid().norm == Norm::kDot) return aim_along(point, scratch);
  if (!projection) return aim_at(index_.grid(), point, scratch);
  std::copy_n(reduced.point, projection->dimensions(), scratch.direction.begin());
  aim_at(projection->grid(), scratch.direction.data(), scratch);
  residual_ += reduced.error * steps_per_unit_;
  steps_per_unit_ *= index_.grid().steps_per_unit;
}

void CodeProbe::aim_at(const Grid& whole_grid, const double* point, Index::Scratch& scratch) {
  const Kernels& kernels = index_.kernels();
  const Codes& codes = *codes_;
  const GridView grid = whole_grid.view();
  words_.resize(kernels.query_words(grid));
  int32_t* coordinates = scratch.coordinates.data();
  kernels.locate(grid, point, coordinates);
  RoundedQuery rounded;
  score_per_unit_ = 1;
  if (codes.are_bits()) {
    const RoundedRow row = kernels.round_row(grid, coordinates, scratch.codes.data());
    rounded = {codes.bit_layout().list_ones(scratch.codes.data(), words_) + grid.columns,
               row.residual};
  } else if (grid.norm == Norm::kL2) {
    rounded = kernels.round_query(grid, coordinates, words_.data());
    score_per_unit_ = 0.5;
  } else {
    const RoundedRow row =
        kernels.round_row(grid, coordinates, reinterpret_cast<uint8_t*>(words_.data()));
    const int64_t best_score = grid.norm == Norm::kL1    ? row.norm
                               : grid.norm == Norm::kMax ? 0
                                                         : 4 * codes.words_per_row();
    rounded = {best_score, row.residual};
  }
  is_exact_ = whole_grid.is_lossless && rounded.residual == 0 &&
              kernels.is_grid_point(grid, point, coordinates);
  residual_ = is_exact_ ? 0 : codes.residual() + residual_in_steps(rounded.residual, grid);
  usual_error_ = residual_ / std::sqrt(grid.columns);
  offset_ = rounded.offset;
  steps_per_unit_ = whole_grid.steps_per_unit;
}

void CodeProbe::aim_along(const double* query, Index::Scratch& scratch) {
  const GridView grid = index_.grid().view();
  words_.resize(index_.kernels().query_words(grid));
  const Direction direction(query, index_.grid(), scratch.direction);
  for (int64_t j = 0; j < grid.columns; ++j) {
    scratch.coordinates[j] = (scratch.direction[j] + kZeroCode) * kPartsPerStep + 0.5;
  }
  const RoundedQuery rounded =
      index_.kernels().round_query(grid, scratch.coordinates.data(), words_.data());
  const double error = direction.length * codes_->residual() +
                       residual_in_steps(rounded.residual, grid) * codes_->extent();
  residual_ = direction.shift + error;
  usual_error_ = error / std::sqrt(grid.columns) - direction.shift;
  offset_ = rounded.offset / 2.0;
  score_per_unit_ = 1;
  steps_per_unit_ = direction.steps_per_unit;
  is_exact_ = false;
}

int32_t CodeProbe::threshold(double radius) const {
  const double steps = index_.metric().reach(radius) * steps_per_unit_ + residual_;
  const double total = index_.grid().norm == Norm::kL2 ? steps * steps : steps;
  // Rounds down, with a hair to spare so that the lowest score that counts lies above it.
  const double above_minimum = (offset_ - total) * score_per_unit_ + (0x1p31 - 0.01);
  return static_cast<int64_t>(above_minimum > 0 ? std::min(above_minimum, 0x1p32 - 1) : 0) +
         INT32_MIN;
}

double CodeProbe::estimate(Hit hit) const {
  const Metric& metric = index_.metric();
  double total = offset_ - hit.score;
  if (score_per_unit_ < 1) total += codes_->norm(hit.slot) % 2 - hit.score;
  // A root and its square would round.
  if (is_exact_ && metric.measure == Measure::kSquaredEuclidean) return total;
  const double steps = index_.grid().norm == Norm::kL2 ? std::sqrt(total) : total;
  return metric.distance_of((steps + usual_error_) / steps_per_unit_);
}

}  // namespace fastml
