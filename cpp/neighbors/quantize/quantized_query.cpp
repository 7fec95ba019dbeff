#include "neighbors/quantize/quantized_query.h"

#include <algorithm>
#include <cmath>

#include "neighbors/quantize/direction.h"

namespace fastml::neighbors {

void QuantizedQuery::prepare(const double* point, const ReducedQuery& reduced,
                             Index::Workspace& workspace) {
  const Projection* projection = reduced.projection;
  codes_ = projection ? &projection->codes() : &index_.codes();
  if (index_.quantizer().norm == Norm::kDot) return prepare_direction(point, workspace);
  if (!projection) return prepare_point(index_.quantizer(), point, workspace);
  std::copy_n(reduced.point, projection->dimensions(), workspace.direction.begin());
  prepare_point(projection->quantizer(), workspace.direction.data(), workspace);
  residual_ += reduced.error * steps_per_unit_;
  steps_per_unit_ *= index_.quantizer().steps_per_unit;
}

// Rounds a point as the codes in hand were, and sets the terms of its bound.
void QuantizedQuery::prepare_point(const ScalarQuantizer& full_quantizer, const double* point,
                                   Index::Workspace& workspace) {
  const Kernels& kernels = index_.kernels();
  const Codes& codes = *codes_;
  const QuantizerView quantizer = full_quantizer.view();
  words_.resize(kernels.query_words(quantizer));
  int32_t* coordinates = workspace.coordinates.data();
  kernels.locate(quantizer, point, coordinates);
  RoundedQuery rounded;
  score_per_unit_ = 1;
  if (codes.are_bits()) {
    const RoundedRow row = kernels.round_row(quantizer, coordinates, workspace.codes.data());
    rounded = {codes.bit_layout().list_ones(workspace.codes.data(), words_) + quantizer.columns,
               row.residual};
  } else if (quantizer.norm == Norm::kL2) {
    rounded = kernels.round_query(quantizer, coordinates, words_.data());
    score_per_unit_ = 0.5;
  } else {
    const RoundedRow row =
        kernels.round_row(quantizer, coordinates, reinterpret_cast<uint8_t*>(words_.data()));
    const int64_t best_score = quantizer.norm == Norm::kL1    ? row.norm
                               : quantizer.norm == Norm::kMax ? 0
                                                              : 4 * codes.words_per_row();
    rounded = {best_score, row.residual};
  }
  is_exact_ = full_quantizer.is_lossless && rounded.residual == 0 &&
              kernels.is_grid_point(quantizer, point, coordinates);
  residual_ = is_exact_ ? 0 : codes.residual() + residual_in_steps(rounded.residual, quantizer);
  usual_error_ = residual_ / std::sqrt(quantizer.columns);
  offset_ = rounded.offset;
  steps_per_unit_ = full_quantizer.steps_per_unit;
}

void QuantizedQuery::prepare_direction(const double* query, Index::Workspace& workspace) {
  const QuantizerView quantizer = index_.quantizer().view();
  words_.resize(index_.kernels().query_words(quantizer));
  const Direction direction(query, index_.quantizer(), workspace.direction);
  for (int64_t j = 0; j < quantizer.columns; ++j) {
    workspace.coordinates[j] = (workspace.direction[j] + kZeroCode) * kPartsPerStep + 0.5;
  }
  const RoundedQuery rounded =
      index_.kernels().round_query(quantizer, workspace.coordinates.data(), words_.data());
  const double error = direction.length * codes_->residual() +
                       residual_in_steps(rounded.residual, quantizer) * codes_->extent();
  residual_ = direction.shift + error;
  usual_error_ = error / std::sqrt(quantizer.columns) - direction.shift;
  offset_ = rounded.offset / 2.0;
  score_per_unit_ = 1;
  steps_per_unit_ = direction.steps_per_unit;
  is_exact_ = false;
}

int32_t QuantizedQuery::threshold(double radius) const {
  const double steps = index_.metric().reach(radius) * steps_per_unit_ + residual_;
  const double total = index_.quantizer().norm == Norm::kL2 ? steps * steps : steps;
  // The threshold is rounded down, with a hair to spare, so that the lowest score that counts lies
  // above it.
  const double above_minimum = (offset_ - total) * score_per_unit_ + (0x1p31 - 0.01);
  return static_cast<int64_t>(above_minimum > 0 ? std::min(above_minimum, 0x1p32 - 1) : 0) +
         INT32_MIN;
}

double QuantizedQuery::estimate(Hit hit) const {
  const Metric& metric = index_.metric();
  double total = offset_ - hit.score;
  if (score_per_unit_ < 1) total += codes_->norm(hit.slot) % 2 - hit.score;
  // A root and its square would round.
  if (is_exact_ && metric.kind == Distance::kSquaredEuclidean) return total;
  const double steps = index_.quantizer().norm == Norm::kL2 ? std::sqrt(total) : total;
  return metric.distance_of((steps + usual_error_) / steps_per_unit_);
}

}  // namespace fastml::neighbors
