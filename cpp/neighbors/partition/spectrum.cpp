#include "neighbors/partition/spectrum.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/buffer.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kTrialQueries = 48;
// The rounding of the reduced codes passes rows about this much farther away.
constexpr double kSlack = 1.05;

}  // namespace

// It is the inverse of the mean squared cosine of two points.
double effective_dimensions(const FloatRows& points, const Kernels& kernels) {
  std::vector<double> mean(points.width);
  for (size_t i = 0; i < points.values.size(); ++i)
    mean[i % points.width] += points.values[i] / points.count();
  std::vector<std::vector<double>> units;
  for (int64_t i = 0; i < points.count(); ++i) {
    std::vector<double>& unit = units.emplace_back(points.row(i), points.row(i) + points.width);
    kernels.add_multiple(-1, mean.data(), unit.data(), points.width);
    const double length = std::sqrt(kernels.dot(unit.data(), unit.data(), points.width));
    for (double& x : unit) x /= length + DBL_MIN;
  }
  double squares = 0, pairs = 0;
  for (size_t i = 0; i < units.size(); ++i) {
    for (size_t j = i + 1; j < std::min(i + 9, units.size()); ++j, ++pairs) {
      squares += std::pow(kernels.dot(units[i].data(), units[j].data(), points.width), 2);
    }
  }
  return pairs / squares;
}

std::vector<double> pass_rates(const FloatRows& points, const Pca& axes, const Kernels& kernels,
                               ThreadPool& pool) {
  const FloatRows along = axes.project(points, pool);
  const int64_t count = points.count(), options = divide_up(axes.count() + 1, kProductColumns);
  const auto n_axes = [&](int64_t option) {
    return std::min(axes.count(), (option + 1) * kProductColumns - 1);
  };
  std::vector<double> squares(count), remainders(count * options);
  for (int64_t i = 0; i < count; ++i) {
    squares[i] = kernels.squared_length(points.row(i), points.width);
    for (int64_t option = 0; option < options; ++option) {
      const double rest = squares[i] - kernels.squared_length(along.row(i), n_axes(option));
      remainders[i * options + option] = std::sqrt(std::max(rest, 0.0));
    }
  }

  FloatRows queries = {kTrialQueries, std::vector<float>(points.width * kTrialQueries)};
  for (int64_t q = 0; q < kTrialQueries; ++q) {
    for (int64_t j = 0; j < points.width; ++j) queries.row(j)[q] = points.row(q)[j];
  }
  std::vector<float> products(count * kTrialQueries);
  kernels.multiply({points.row(0), points.width, 1, points.width, queries.row(0), kTrialQueries},
                   kTrialQueries, count, products.data());

  std::vector<double> passed(options);
  for (int64_t q = 0; q < kTrialQueries; ++q) {
    double limit = INFINITY;
    for (int64_t i = kTrialQueries; i < count; ++i) {
      limit = std::min(limit, squares[q] + squares[i] - 2 * products[i * kTrialQueries + q]);
    }
    limit *= kSlack * kSlack;
    for (int64_t i = kTrialQueries; i < count; ++i) {
      double total = 0;
      for (int64_t option = 0, j = 0; option < options && total <= limit; ++option) {
        for (; j < n_axes(option); ++j) total += std::pow(along.row(q)[j] - along.row(i)[j], 2);
        const double gap = remainders[q * options + option] - remainders[i * options + option];
        passed[option] += (total + gap * gap <= limit) / double{kTrialQueries};
      }
    }
  }
  return passed;
}

}  // namespace fastml::neighbors
