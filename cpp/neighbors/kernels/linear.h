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
        const Floats term = load<Floats>(right + ((i - first) * kVectors + v) * kLanes);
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

// Adds the terms of one run to the columns from `column` on, in strips as wide as the registers
// hold.
template <int kVectors = Simd::kRowVectors>
void multiply_run(const Product product, int64_t first, int64_t column, int64_t begin, int64_t end,
                  float* out) {
  constexpr int kRows = Simd::kQueries, kColumns = kVectors * kLanes;
  alignas(kCacheLine) float right[kProductRun][kColumns];
  for (; column + kColumns <= product.width; column += kColumns) {
    for (int64_t i = 0; i < std::min(kProductRun, product.depth - first); ++i) {
      std::memcpy(right[i], product.right + (first + i) * product.width + column, sizeof right[i]);
    }
    int64_t row = begin;
    for (; row + kRows <= end; row += kRows) {
      multiply_block<kRows, kVectors>(product.left + row * product.row_stride, product, first,
                                      right[0], out + row * product.width + column);
    }
    for (; row < end; ++row) {
      multiply_block<1, kVectors>(product.left + row * product.row_stride, product, first, right[0],
                                  out + row * product.width + column);
    }
  }
  if constexpr (kColumns > kProductColumns) {
    multiply_run<kVectors - 1>(product, first, column, begin, end, out);
  }
}

inline void multiply(const Product& product, int64_t begin, int64_t end, float* out) {
  for (int64_t first = 0; first < product.depth; first += kProductRun) {
    multiply_run(product, first, 0, begin, end, out);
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

// Several rows at once share the loads of the factors, and hide each other's waits.
template <int kRows = kProductRows>
void byte_products(const int16_t* factors, int64_t columns, const void* const* rows, int64_t count,
                   int64_t* products) {
  // The products of so many columns fit 32 bits.
  constexpr int64_t kRun = 2048;
  static_assert(kRun * 255 * 255 * kFinePartsPerStep <= INT32_MAX);
  for (; count >= kRows; count -= kRows, rows += kRows, products += kRows) {
    std::fill_n(products, kRows, 0);
    FASTML_UNROLL for (int r = 0; r < kRows; ++r) __builtin_prefetch(rows[kProductRows + r]);
    const int16_t *evens = factors, *odds = factors + columns / 2;
    for (int64_t first = 0; first < columns; first += kRun) {
      Ints sums[kRows] = {};
      for (int64_t line = first; line < std::min(first + kRun, columns); line += kWidestVector) {
        // The next rows arrive a line at a time, while these are worked on.
        FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
          __builtin_prefetch(static_cast<const char*>(rows[kProductRows + r]) + line + kCacheLine -
                             1);
        }
        FASTML_UNROLL for (int j = 0; j < kWidestVector; j += sizeof(Ints)) {
          const Ints even = load(evens + j / 2), odd = load(odds + j / 2);
          FASTML_UNROLL for (int r = 0; r < kRows; ++r) {
            // Masking and shifting the bytes is quicker than widening them in order.
            const Halves pairs = load<Halves>(static_cast<const uint8_t*>(rows[r]) + line + j);
            sums[r] += Simd::multiply_halves(Ints(pairs & 0xFF), even) +
                       Simd::multiply_halves(Ints(pairs >> 8), odd);
          }
        }
        evens += kWidestVector / 2;
        odds += kWidestVector / 2;
      }
      FASTML_UNROLL for (int r = 0; r < kRows; ++r) products[r] += sum_of_lanes(sums[r]);
    }
  }
  if constexpr (kRows > 1) byte_products<kRows / 2>(factors, columns, rows, count, products);
}

}  // namespace fastml::neighbors::FASTML_TIER
