#include "neighbors/partition/spectrum.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/buffer.h"
#include "neighbors/kernels/tree_kernels.h"
#include "neighbors/storage/point.h"
#include "neighbors/storage/scramble.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kGlance = 128, kTrialQueries = 48;
// The rounding of the reduced codes passes rows about this much farther away.
constexpr double kSlack = 1.05;

}  // namespace

// The effective number of dimensions is the inverse of the mean squared cosine of two points.
bool has_few_axes(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
                  const Kernels& kernels) {
  const int64_t width = metric.dimensions();
  Point point(metric, kernels);
  Scramble order(rows.rows);
  std::vector<std::vector<double>> units(kGlance, std::vector<double>(width));
  for (std::vector<double>& unit : units) {
    kernels.tree.to_steps(point.read(rows, order.next()), quantizer.centre.data(),
                          quantizer.scale.data(), width, unit.data());
  }

  std::vector<double> mean(width);
  for (const std::vector<double>& unit : units) {
    kernels.add_multiple(1.0 / kGlance, unit.data(), mean.data(), width);
  }
  for (std::vector<double>& unit : units) {
    kernels.add_multiple(-1, mean.data(), unit.data(), width);
    const double length = std::sqrt(kernels.dot(unit.data(), unit.data(), width));
    for (double& x : unit) x /= length + DBL_MIN;
  }
  double squares = 0, pairs = 0;
  for (size_t i = 0; i < units.size(); ++i) {
    for (size_t j = i + 1; j < std::min(i + 9, units.size()); ++j, ++pairs) {
      squares += std::pow(kernels.dot(units[i].data(), units[j].data(), width), 2);
    }
  }
  return pairs / squares < 0.4 * width;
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
  const FloatRows products =
      multiply({points.row(0), points.width, 1, points.width, queries.row(0), kTrialQueries}, count,
               kernels, pool);

  std::vector<std::vector<int64_t>> passed(kTrialQueries, std::vector<int64_t>(options));
  pool.run_ranges(kTrialQueries, 50 * count, [&](int64_t begin, int64_t end, int) {
    for (int64_t q = begin; q < end; ++q) {
      double limit = INFINITY;
      for (int64_t i = kTrialQueries; i < count; ++i) {
        limit = std::min(limit, squares[q] + squares[i] - 2 * products.row(i)[q]);
      }
      limit *= kSlack * kSlack;
      for (int64_t i = kTrialQueries; i < count; ++i) {
        double total = 0;
        for (int64_t option = 0, j = 0; option < options && total <= limit; ++option) {
          for (; j < n_axes(option); ++j) total += std::pow(along.row(q)[j] - along.row(i)[j], 2);
          const double gap = remainders[q * options + option] - remainders[i * options + option];
          passed[q][option] += total + gap * gap <= limit;
        }
      }
    }
  });
  std::vector<double> rates(options);
  for (const std::vector<int64_t>& counts : passed) {
    for (int64_t option = 0; option < options; ++option)
      rates[option] += counts[option] / double{kTrialQueries};
  }
  return rates;
}

}  // namespace fastml::neighbors
