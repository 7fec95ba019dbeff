// The one routine that decides. Its additions come in a fixed order and are never fused, so a pair
// of rows has the same distance, to the bit, on every tier.
#pragma once

namespace fastml::FASTML_TIER {

// Column j is added to partial sum j % 8, which any vector width can do.
template <class Difference>
inline double sum_of_squares(int64_t columns, Difference difference) {
  constexpr int kSums = 8;
  double sums[kSums] = {};
  int64_t j = 0;
  for (; j + kSums <= columns; j += kSums) {
#pragma omp simd
    for (int lane = 0; lane < kSums; ++lane) {
      const double x = difference(j + lane);
      sums[lane] += x * x;
    }
  }
  double rest = 0;
  for (; j < columns; ++j) {
    const double x = difference(j);
    rest += x * x;
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) +
         rest;
}

template <class Difference>
inline double norm(int64_t columns, Difference difference) {
  const double sum = sum_of_squares(columns, difference);
  if (sum > 1e-250 && sum < 1e300) [[likely]] {
    return std::sqrt(sum);
  }
  // The squares overflowed or may have lost bits. Scaling by a power of two rounds nothing.
  const double scale = sum > 1 ? 0x1p-600 : 0x1p600;
  const auto scaled = [&](int64_t j) { return difference(j) * scale; };
  return std::sqrt(sum_of_squares(columns, scaled)) / scale;
}

template <class T>
double distance(const double* query, const T* row, const double* weights, int64_t columns) {
  if (weights) return norm(columns, [=](int64_t j) { return (query[j] - row[j]) * weights[j]; });
  return norm(columns, [=](int64_t j) { return query[j] - row[j]; });
}

}  // namespace fastml::FASTML_TIER
