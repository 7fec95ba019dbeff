// Dense algebra: for the principal axes, and for exact distances between bytes.
#pragma once

#include "neighbors/kernels/distance.h"
#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

// Adds the terms of one run, from `first`, to a block of the result.
template <int kRows, int kVectors>
[[gnu::always_inline]] inline void multiply_block(const float* left, const Product& product,
                                                  int64_t first, const float* right, float* out) {
  Floats sums[kRows][kVectors] = {};
  for (int64_t i = first; i < std::min(product.depth, first + kProductRun); ++i) {
    FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
      const Floats factor = left[r * product.row_stride + i * product.depth_stride] - Floats{};
      FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
        const Floats term = load<Floats>(right + (i - first) * kProductColumns + v * kLanes);
        sums[r][v] = Simd::multiply_add(factor, term, sums[r][v]);
      }
    }
  }
  FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
    FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
      float* place = out + r * product.width + v * kLanes;
      store(first ? load<Floats>(place) + sums[r][v] : sums[r][v], place);
    }
  }
}

inline void multiply(const Product& whole, int64_t begin, int64_t end, float* out) {
  constexpr int kVectors = kProductColumns / kLanes, kRows = kVectors > 2 ? 3 : 6;
  static_assert(kVectors > 0);
  const Product product = whole;
  alignas(kCacheLine) float right[kProductRun][kProductColumns];
  for (int64_t first = 0; first < product.depth; first += kProductRun) {
    for (int64_t j = 0; j < product.width; j += kProductColumns) {
      for (int64_t i = 0; i < std::min(kProductRun, product.depth - first); ++i) {
        std::memcpy(right[i], product.right + (first + i) * product.width + j, sizeof right[i]);
      }
      int64_t row = begin;
      for (; row + kRows <= end; row += kRows)
        multiply_block<kRows, kVectors>(product.left + row * product.row_stride, product, first,
                                        right[0], out + row * product.width + j);
      for (; row < end; ++row)
        multiply_block<1, kVectors>(product.left + row * product.row_stride, product, first,
                                    right[0], out + row * product.width + j);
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

inline void box_distances(const float* __restrict point, const float* __restrict lows,
                          const float* __restrict highs, int64_t count,
                          float* __restrict distances) {
#pragma omp simd
  for (int64_t box = 0; box < count; ++box) {
    float total = 0;
    FASTML_UNROLL for (int j = 0; j < kProductColumns; ++j) {
      const float nearest =
          lesser(greater(point[j], lows[j * count + box]), highs[j * count + box]);
      total += (point[j] - nearest) * (point[j] - nearest);
    }
    distances[box] = total;
  }
}

template <class Isa>
int32_t byte_product(const int8_t* low, const int8_t* high, const std::byte* row, int64_t count) {
  Ints total = {};
  const auto add_run = [&](int64_t first, int64_t length) __attribute__((always_inline)) {
    typename Isa::Sums lows = {}, highs = {};
    for (int64_t j = first; j < first + length; j += sizeof(Ints)) {
      lows = Isa::add_products(lows, load(row + j), load(low + j));
      highs = Isa::add_products(highs, load(row + j), load(high + j));
    }
    if constexpr (kHasHalfSums) {
      total += Isa::join_halves(lows, broadcast(0x00010001)) +
               Isa::join_halves(highs, broadcast(0x00100010));
    } else {
      total += lows + 16 * highs;
    }
  };
  // Four vectors give a half at most 4 * 2 * 255 * 16, which fits int16.
  constexpr int64_t kRun = 4 * sizeof(Ints);
  int64_t first = 0;
  for (; first + kRun <= count; first += kRun) add_run(first, kRun);
  add_run(first, count - first);
  int32_t sum = 0;
  for (int lane = 0; lane < kLanes; ++lane) sum += total[lane];
  return sum;
}

}  // namespace fastml::neighbors::FASTML_TIER
