// The dense algebra behind the principal axes.
#pragma once

#include "neighbors/kernels/distance.h"
#include "neighbors/kernels/scores.h"

namespace fastml::FASTML_TIER {

template <int kRows, int kVectors>
void multiply_block(const float* left, const Product& product, const float* right, float* out) {
  for (int64_t first = 0; first < product.depth; first += kProductRun) {
    Floats sums[kRows][kVectors] = {};
    for (int64_t i = first; i < std::min(product.depth, first + kProductRun); ++i) {
      FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
        const Floats factor = left[r * product.row_stride + i * product.depth_stride] - Floats{};
        FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
          const Floats term = load<Floats>(right + i * product.width + v * kLanes);
          sums[r][v] = Simd::multiply_add(factor, term, sums[r][v]);
        }
      }
    }
    FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
      FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
        float* place = out + r * product.width + v * kLanes;
        const Floats total = first ? load<Floats>(place) + sums[r][v] : sums[r][v];
        std::memcpy(place, &total, sizeof total);
      }
    }
  }
}

inline void multiply(const Product& product, int64_t begin, int64_t end, float* out) {
  constexpr int kVectors = kProductColumns / kLanes, kRows = kVectors > 2 ? 3 : 6;
  static_assert(kVectors > 0);
  for (int64_t j = 0; j < product.width; j += kProductColumns) {
    for (int64_t row = begin; row < end;) {
      const bool is_full = row + kRows <= end;
      (is_full ? multiply_block<kRows, kVectors>
               : multiply_block<1, kVectors>)(product.left + row * product.row_stride, product,
                                              product.right + j, out + row * product.width + j);
      row += is_full ? kRows : 1;
    }
  }
}

inline double dot(const double* a, const double* b, int64_t count) {
  // Two halves at once hide the latency of the additions.
  const int64_t half = count / 2;
  const double both = sum(half, [=](int64_t j) { return a[j] * b[j] + a[half + j] * b[half + j]; });
  return count % 2 ? both + a[count - 1] * b[count - 1] : both;
}

inline void add_multiple(double factor, const double* __restrict x, double* __restrict sums,
                         int64_t count) {
  for (int64_t j = 0; j < count; ++j) sums[j] += factor * x[j];
}

inline double squared_length(const float* x, int64_t count) {
  // Four quarters at once hide the latency of the additions.
  const int64_t quarter = count / 32 * 8;
  const auto square = [=](int64_t j) { return double{x[j]} * x[j]; };
  const double most = sum(quarter, [=](int64_t j) {
    return (square(j) + square(j + quarter)) + (square(j + 2 * quarter) + square(j + 3 * quarter));
  });
  return most + sum(count - 4 * quarter, [=](int64_t j) { return square(4 * quarter + j); });
}

}  // namespace fastml::FASTML_TIER
