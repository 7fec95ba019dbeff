#include "neighbors/metric.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "core/matrix.h"

namespace fastml::neighbors {
namespace {

// Covers the float64 rounding of a distance, and of the bounds' own arithmetic.
constexpr double kRoundingMargin = 1 + 1e-8;
// Beyond this, float32 cannot hold the powers, and the largest difference is nearly the distance.
constexpr double kLargestPower = 10;

}  // namespace

void Metric::check() const {
  const auto is_usable = [](double weight) { return weight >= 0 && weight <= kLargestValue; };
  if (!weights.empty() &&
      (std::ssize(weights) != columns || !std::all_of(weights.begin(), weights.end(), is_usable))) {
    throw std::invalid_argument("each column needs one finite weight that is not negative");
  }
  if (kind == Distance::kGower &&
      (weights.empty() || std::ssize(caps) != columns || !(std::ranges::min(caps) >= 1))) {
    throw std::invalid_argument("Gower distance needs a weight and a cap of 1 or more a column");
  }
  if (kind == Distance::kHaversine && columns != 2) {
    throw std::invalid_argument("haversine distance needs two columns");
  }
  if (!(p > 0)) throw std::invalid_argument("p must be above zero");
}

Norm Metric::norm() const {
  switch (kind) {
    case Distance::kManhattan:
      return Norm::kL1;
    case Distance::kChebyshev:
      return Norm::kMax;
    case Distance::kMinkowski:
      return p > kLargestPower ? Norm::kMax : Norm::kPower;
    case Distance::kInnerProduct:
      return Norm::kDot;
    case Distance::kHamming:
      return Norm::kMismatches;
    case Distance::kGower:
      return Norm::kKnownL1;
    case Distance::kNanEuclidean:
      return Norm::kKnownL2;
    default:
      return Norm::kL2;
  }
}

double Metric::reach(double distance) const {
  const double margin = kRoundingMargin * distortion;
  switch (kind) {
    case Distance::kSquaredEuclidean:
      return std::sqrt(distance + columns * DBL_MIN) * margin;
    case Distance::kCosine:
      return std::sqrt(2 * (distance + (columns + 32) * DBL_EPSILON)) * margin;
    case Distance::kJaccard:
      // Two sets with the Jaccard similarity s have a cosine of at least 2s / (1 + s).
      distance = std::min(distance, 1.0);
      return std::sqrt(2 * (distance / (2 - distance) + (columns + 32) * DBL_EPSILON)) * margin;
    case Distance::kHaversine:
      return 2 * std::sin(std::min(distance, std::numbers::pi) / 2) * margin + 1e-14;
    case Distance::kHamming:
      return distance * columns * margin;
    case Distance::kInnerProduct:
      return distance;  // its rounding depends on the query: see Direction
    default:
      // A subnormal distance is rounded by a fixed step, not a relative one.
      return (distance + DBL_MIN) * margin;
  }
}

double Metric::distance_of(double length) const {
  length *= distortion;
  switch (kind) {
    case Distance::kSquaredEuclidean:
      return length * length;
    case Distance::kCosine:
      return length * length / 2;
    case Distance::kHaversine:
      return 2 * std::asin(std::min(length / 2, 1.0));
    case Distance::kHamming:
      return length / columns;
    default:
      return length;
  }
}

bool Metric::is_indifferent(const double* query) const {
  const auto all_are = [&](auto test) { return std::all_of(query, query + columns, test); };
  if (allow_nan()) return all_are([](double x) { return std::isnan(x); });
  return (kind == Distance::kCosine || kind == Distance::kInnerProduct) &&
         all_are([](double x) { return x == 0; });
}

}  // namespace fastml::neighbors
