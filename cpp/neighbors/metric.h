// What distance means, and how it bounds what a screen measures.
//
// A screen sees each row as a point, which for most metrics is the row itself, and measures the
// length between two points in one of a few norms. A row within some distance of a query lies
// within reach() of it there.
#pragma once

#include <cstdint>
#include <vector>

namespace fastml::neighbors {

enum class Distance {
  kEuclidean,
  kSquaredEuclidean,
  kManhattan,
  kChebyshev,
  kMinkowski,
  kCosine,
  kInnerProduct,
  kHamming,
  kHaversine,
  kGower,
  kJaccard,
  kNanEuclidean,
};
inline constexpr int kDistances = 12;

enum class Norm {
  kL2,
  kL1,
  kMax,
  kDot,         // minus the inner product
  kMismatches,  // how many coordinates differ
  kPower,       // Minkowski's
  kKnownL1,     // L1 over the coordinates that both points have, each counting at most 1
  kKnownL2,     // L2 over the coordinates that both points have
};
inline constexpr int kNorms = 8;

// Whether a total is a sum of squares.
constexpr bool is_squared(Norm norm) { return norm == Norm::kL2 || norm == Norm::kKnownL2; }

// Whether no coordinate adds more than 1.
constexpr bool is_capped(Norm norm) { return norm == Norm::kMismatches || norm == Norm::kKnownL1; }

struct Metric {
  Distance kind = Distance::kEuclidean;
  int64_t columns = 0;
  double p = 2;
  std::vector<double> weights = {};  // multiply each column's differences; may be empty
  std::vector<double> caps = {};     // Gower: the most that each column adds
  // If the points were made with other weights, the largest factor between those and these.
  double distortion = 1;

  // Throws std::invalid_argument.
  void check() const;

  Norm norm() const;
  int64_t dimensions() const { return kind == Distance::kHaversine ? 3 : columns; }
  // Whether points are unit vectors, and not the rows themselves.
  bool is_on_sphere() const {
    return kind == Distance::kCosine || kind == Distance::kHaversine || kind == Distance::kJaccard;
  }
  // Whether the length between two points tells their distance, and is not just a bound on it.
  bool is_sharp() const {
    return kind != Distance::kMinkowski && kind != Distance::kJaccard && !allow_nan();
  }
  bool allow_nan() const { return kind == Distance::kGower || kind == Distance::kNanEuclidean; }

  // Errs on the far side, by more than the exact routine's rounding.
  double reach(double distance) const;
  // For a sharp metric, the distance of two points this far apart.
  double distance_of(double length) const;

  // Whether every row is at one distance from this query.
  bool is_indifferent(const double* query) const;
};

}  // namespace fastml::neighbors
