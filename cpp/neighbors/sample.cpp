#include "neighbors/sample.h"

#include <algorithm>
#include <cmath>

#include "neighbors/point.h"
#include "neighbors/scramble.h"

namespace fastml {
namespace {

constexpr int64_t kCentreSample = 31;
constexpr int64_t kRangeSample = 256;

// A point is an outlier if it reaches this much farther from the centre than most do.
constexpr double kUsualShare = 0.8, kOutlierReach = 1.5;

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

  std::vector<double> by_column(width * kCentreSample);
  std::vector<int64_t> known(width);
  for_each_point(kCentreSample, [&](int64_t, const double* x) {
    for (int64_t j = 0; j < width; ++j) {
      if (!std::isnan(x[j])) by_column[j * kCentreSample + known[j]++] = x[j];
    }
  });
  for (int64_t j = 0; j < width; ++j) {
    centre[j] = quantile(std::span(by_column).subspan(j * kCentreSample, known[j]), 0.5);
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
