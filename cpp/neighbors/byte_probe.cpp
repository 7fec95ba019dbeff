#include "neighbors/byte_probe.h"

#include <cmath>

namespace fastml {

void ByteProbe::aim(const Point& query) {
  digits_.clear();
  const int16_t* values = query.whole_values();
  if (!values || !index_.codes().plain_rows().data || index_.grid().norm != Norm::kL2) return;
  const int64_t columns = index_.columns(), padded = round_up(columns, kWidestVector);
  const int32_t* pivot = index_.grid().pivot.data();
  digits_.resize(2 * padded);
  int8_t* __restrict digits = digits_.data();
  int32_t offset = 0;
  for (int64_t j = 0; j < columns; ++j) {
    const int32_t difference = values[j] - pivot[j];
    digits[j] = difference & 15;
    digits[padded + j] = difference >> 4;
    offset += difference * (values[j] + pivot[j]);
  }
  offset_ = offset;
}

void ByteProbe::measure(std::span<const Hit> hits, double* distances) const {
  const Codes& codes = index_.codes();
  const bool is_squared = index_.metric().measure == Measure::kSquaredEuclidean;
  const int8_t *low = digits_.data(), *high = low + digits_.size() / 2;
  for (Hit hit : hits) {
    const int64_t product = index_.kernels().byte_product(
        low, high, codes.plain_rows().row(hit.slot), index_.columns());
    const double total = offset_ + codes.norm(hit.slot) - 2 * product;
    *distances++ = is_squared ? total : std::sqrt(total);
  }
}

}  // namespace fastml
