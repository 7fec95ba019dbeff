#include "neighbors/quantize/byte_query.h"

#include <cmath>

namespace fastml::neighbors {

void ByteQuery::prepare(const double* point, Index::Workspace& workspace) {
  const Kernels& kernels = index_.kernels();
  const QuantizerView quantizer = index_.quantizer().view();
  int32_t* coordinates = workspace.coordinates.data();
  kernels.locate(quantizer, point, coordinates);
  factors_.resize(round_up(quantizer.columns, kWidestVector));
  const RoundedQuery rounded = kernels.round_finely(quantizer, coordinates, factors_.data());
  offset_ = rounded.offset;
  is_exact_ = index_.quantizer().is_lossless && rounded.residual == 0 &&
              kernels.is_grid_point(quantizer, point, coordinates);
  residual_ = index_.codes().residual() + residual_in_steps(rounded.residual, quantizer);
}

void ByteQuery::find_totals(std::span<const Hit> hits, size_t count, double* totals) const {
  const Codes& codes = index_.codes();
  const void* rows[kMaxAtOnce + kProductRows] = {};
  int64_t products[kMaxAtOnce];
  for (size_t i = 0; i < count + kProductRows; ++i) {
    const uint32_t slot = hits[std::min(i, hits.size() - 1)].slot;
    rows[i] = codes.plain_rows().row(slot);
    codes.prefetch_norm(slot);
  }
  index_.kernels().byte_products(factors_.data(), factors_.size(), rows, count, products);
  for (size_t i = 0; i < count; ++i) {
    const int64_t parts = offset_ - 2 * kFinePartsPerStep * products[i];
    totals[i] = double(parts) / (kFinePartsPerStep * kFinePartsPerStep) + codes.norm(hits[i].slot);
  }
}

double ByteQuery::limit(double radius) const {
  const double steps =
      index_.metric().reach(radius) * index_.quantizer().steps_per_unit + residual_;
  return steps * steps;
}

double ByteQuery::distance_of(double total) const {
  return index_.metric().kind == Distance::kSquaredEuclidean ? total : std::sqrt(total);
}

}  // namespace fastml::neighbors
