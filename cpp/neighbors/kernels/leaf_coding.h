// From a leaf's float64 rows to its box and its 16-bit codes.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

inline void to_steps(const double* __restrict values, const double* centre, const double* scale,
                     int64_t columns, double* __restrict steps) {
  for (int64_t j = 0; j < columns; ++j) {
    // In this order the comparisons let a missing value through.
    steps[j] = lesser(1e30, greater(-1e30, (values[j] - centre[j]) * scale[j]));
  }
}

inline void find_ranges(const double* __restrict rows, int64_t count, int64_t columns,
                        double* __restrict lows, double* __restrict highs) {
  std::fill_n(lows, columns, INFINITY);
  std::fill_n(highs, columns, -INFINITY);
  for (int64_t i = 0; i < count; ++i, rows += columns) {
    for (int64_t j = 0; j < columns; ++j) {
      lows[j] = lesser(rows[j], lows[j]);
      highs[j] = greater(rows[j], highs[j]);
    }
  }
}

inline void encode(const double* __restrict rows, int64_t count, int64_t columns,
                   const NodeColumn& column, uint16_t* __restrict codes) {
  const double origin = column.origin, scale = 1.0 / column.step;
  rows += column.index;
  for (int64_t i = 0; i < count; ++i) {
    // NaN fails the comparison.
    const double code = lesser((rows[i * columns] - origin) * scale + 0.5, double{kMissingCode});
    codes[i] = static_cast<int32_t>(code);
  }
}

}  // namespace fastml::neighbors::FASTML_TIER
