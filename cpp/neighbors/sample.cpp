#include "neighbors/sample.h"

#include <algorithm>
#include <cmath>

#include "core/buffer.h"
#include "neighbors/point.h"
#include "neighbors/scramble.h"

namespace fastml {
namespace {

constexpr int64_t kCentreSample = 81;
constexpr int64_t kRangeSample = 256;

// A point is an outlier if it reaches this much farther from the centre than most do.
constexpr double kUsualShare = 0.8, kOutlierReach = 1.5;

// The median of the medians of threes, and so on, which takes no branch. 0 if there are no values.
double rough_median(std::span<double> values) {
  size_t count = values.size();
  for (; count >= 3; count /= 3) {
    for (size_t i = 0; i < count / 3; ++i) {
      const double a = values[3 * i], b = values[3 * i + 1], c = values[3 * i + 2];
      values[i] = std::max(std::min(a, b), std::min(std::max(a, b), c));
    }
  }
  return count ? values[0] : 0;
}

// 0 if there are no values.
double quantile(std::span<double> values, double share) {
  const auto position = values.begin() + static_cast<int64_t>(share * values.size());
  std::nth_element(values.begin(), position, values.end());
  return values.empty() ? 0 : *position;
}

}  // namespace

Sample::Sample(const MatrixView& rows, const Metric& metric, const Kernels& kernels)
    : weights(metric.weights), centre(metric.dimensions()), ranges(metric.dimensions()) {
  const int64_t width = metric.dimensions();
  weights.resize(width, 1);
  Point point(metric, kernels);
  const auto for_each_point = [&](int64_t count, auto visit) {
    Scramble scramble(rows.rows);
    for (int64_t i = 0; i < std::min(count, rows.rows); ++i) {
      visit(i, point.read(rows, scramble.next()));
    }
  };

  const int64_t most = rows.rows < 10 * kCentreSample ? kCentreSample / 3 : kCentreSample;
  Buffer<double> by_column(width * most);
  std::vector<int64_t> known(width);
  for_each_point(most, [&](int64_t, const double* x) {
    for (int64_t j = 0; j < width; ++j) {
      if (!std::isnan(x[j])) by_column[j * most + known[j]++] = x[j];
    }
  });
  for (int64_t j = 0; j < width; ++j) {
    centre[j] = rough_median({&by_column[j * most], size_t(known[j])});
  }

  std::vector<double> offsets(width), reaches, moved;
  const auto centred = [&](const double* x) -> const std::vector<double>& {
    for (int64_t j = 0; j < width; ++j) offsets[j] = (x[j] - centre[j]) * weights[j];
    return offsets;
  };
  for_each_point(kRangeSample, [&](int64_t, const double* x) {
    double reach = 0;
    for (double offset : centred(x)) reach = std::max(reach, std::abs(offset));
    reaches.push_back(reach);
    if (reach > 0) moved.push_back(reach);
  });
  const double limit = kOutlierReach * quantile(moved, kUsualShare);
  for_each_point(kRangeSample, [&](int64_t i, const double* x) {
    if (reaches[i] > limit) return;
    kernels.extend_ranges(centred(x).data(), width, ranges.lows.data(), ranges.highs.data());
  });
}

}  // namespace fastml
