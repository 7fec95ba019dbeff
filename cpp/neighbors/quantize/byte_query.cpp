#include "neighbors/quantize/byte_query.h"

#include <cmath>

namespace fastml::neighbors {

void ByteQuery::prepare(const Point& query) {
  digits_.clear();
  const int16_t* values = query.whole_values();
  if (!values || !index_.codes().plain_rows().data || index_.quantizer().norm != Norm::kL2) return;
  const int64_t columns = index_.columns(), padded = round_up(columns, kWidestVector);
  const int32_t* zero_point = index_.quantizer().zero_point.data();
  digits_.resize(2 * padded);
  int8_t* __restrict digits = digits_.data();
  int32_t offset = 0;
  for (int64_t j = 0; j < columns; ++j) {
    const int32_t difference = values[j] - zero_point[j];
    digits[j] = difference & 15;
    digits[padded + j] = difference >> 4;
    offset += difference * (values[j] + zero_point[j]);
  }
  offset_ = offset;
}

void ByteQuery::exact_distances(std::span<const Hit> hits, double* distances) const {
  const Codes& codes = index_.codes();
  const bool is_squared = index_.metric().kind == Distance::kSquaredEuclidean;
  const int8_t *low = digits_.data(), *high = low + digits_.size() / 2;
  for (Hit hit : hits) {
    const int64_t product = index_.kernels().byte_product(
        low, high, codes.plain_rows().row(hit.slot), index_.columns());
    const double total = offset_ + codes.norm(hit.slot) - 2 * product;
    *distances++ = is_squared ? total : std::sqrt(total);
  }
}

}  // namespace fastml::neighbors
