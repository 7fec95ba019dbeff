#include "neighbors/storage/sample.h"

#include <algorithm>
#include <cmath>

#include "neighbors/storage/point.h"
#include "neighbors/storage/scramble.h"

namespace fastml::neighbors {
namespace {

constexpr int kCentreDepth = 4;
// Ranges come from a quarter of the rows, within these bounds.
constexpr int64_t kMinRangeSample = 32, kMaxRangeSample = 256;

// A point is an outlier if it reaches this much farther from the centre than most do.
constexpr double kUsualShare = 0.8, kOutlierReach = 1.5;

// Of 3^depth points: each column's median of the medians of threes, which takes no branch.
std::vector<double> rough_median(int depth, const auto& next_point) {
  if (depth == 0) return next_point();
  std::vector<double> a = rough_median(depth - 1, next_point);
  const std::vector<double> b = rough_median(depth - 1, next_point),
                            c = rough_median(depth - 1, next_point);
  for (size_t j = 0; j < a.size(); ++j) {
    const double x = a[j], y = b[j], z = c[j];
    a[j] = std::max(std::min(x, y), std::min(std::max(x, y), z));
  }
  return a;
}

// Several maxima at once hide the latency of each.
double largest_magnitude(std::span<const double> values) {
  double largest[8] = {};
  size_t j = 0;
  for (; j + 8 <= values.size(); j += 8) {
    for (int lane = 0; lane < 8; ++lane)
      largest[lane] = std::max(largest[lane], std::abs(values[j + lane]));
  }
  for (; j < values.size(); ++j) largest[0] = std::max(largest[0], std::abs(values[j]));
  return std::ranges::max(largest);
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
  const int64_t count =
      std::min(rows.rows, std::clamp(rows.rows / 4, kMinRangeSample, kMaxRangeSample));
  const auto for_each_point = [&](auto visit) {
    Scramble scramble(rows.rows);
    for (int64_t i = 0; i < count; ++i) {
      visit(i, point.read(rows, scramble.next()));
    }
  };

  Scramble order(rows.rows);
  std::vector<double> known(width);  // the last value seen stands in for a missing one
  const int depth = std::min<int>(std::log(count) / std::log(3.01), kCentreDepth);
  centre = rough_median(depth, [&] {
    const double* x = point.read(rows, order.next());
    for (int64_t j = 0; j < width; ++j) {
      const double value = x[j], last = known[j];
      known[j] = std::isnan(value) ? last : value;
    }
    return known;
  });

  std::vector<double> offsets(width), reaches, moved;
  const auto centred = [&](const double* x) -> const std::vector<double>& {
    for (int64_t j = 0; j < width; ++j) offsets[j] = (x[j] - centre[j]) * weights[j];
    return offsets;
  };
  for_each_point([&](int64_t, const double* x) {
    const double reach = largest_magnitude(centred(x));
    reaches.push_back(reach);
    if (reach > 0) moved.push_back(reach);
  });
  const double limit = kOutlierReach * quantile(moved, kUsualShare);
  for_each_point([&](int64_t i, const double* x) {
    if (reaches[i] > limit) return;
    kernels.extend_ranges(centred(x).data(), width, ranges.lows.data(), ranges.highs.data());
  });
}

}  // namespace fastml::neighbors
