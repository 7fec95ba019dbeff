#include "neighbors/partition/tree_bound.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace fastml::neighbors {
namespace {

// For a power p above 1, (a + e)^p <= (1 + δ)^(p - 1) a^p + (1 + 1/δ)^(p - 1) e^p. So an error e
// costs a constant, and no root need be taken. This is δ.
constexpr double kShare = 1.0 / 1024;
// More than float32's underflow: in steps, and in a total.
constexpr double kUnderflow = 1e-12, kTotalUnderflow = 1e-30;
// A total that overflows float32 is truly above this.
constexpr double kMaxLimit = 1e38;

}  // namespace

TreeBound::TreeBound(const Metric& metric) {
  const Norm norm = metric.norm();
  power_ = is_squared(norm) ? 2 : norm == Norm::kPower ? metric.p : 1;
  const double convexity = std::max(power_ - 1, 0.0);
  // The inequality serves twice: for the query's error, and for the row's.
  margin_ =
      std::pow(1 + kShare, 2 * convexity) * std::exp((metric.dimensions() + 64) * FLT_EPSILON);
  if (norm == Norm::kPower) margin_ *= kPowerExcess;
  // A mismatch is counted only beyond any error.
  error_factor_ = norm == Norm::kMismatches ? 0 : margin_ * std::pow(1 + 1 / kShare, convexity);
}

TreeQuery::TreeQuery(const Metric& metric, const ScalarQuantizer& quantizer, const Kernels& kernels)
    : metric_(metric),
      quantizer_(quantizer),
      kernels_(kernels.tree),
      bound_(metric),
      power_(metric.p),
      least_total_(bound_.term(metric.reach(0) * quantizer.steps_per_unit)),
      steps_(metric.dimensions()) {
  // A rough power errs low by less than that factor, raised to the power.
  const double stretch = metric.distortion * metric.distortion *
                         (metric.norm() == Norm::kPower ? kPowerExcess : 1 + FLT_EPSILON);
  guess_margin_ = bound_.margin() * bound_.margin() * bound_.term(stretch);
}

void TreeQuery::prepare(const double* point) {
  kernels_.to_steps(point, quantizer_.centre.data(), quantizer_.scale.data(), steps_.size(),
                    steps_.data());
  double largest = 0;
  int64_t known = steps_.size();
  for (double x : steps_) largest = std::max(largest, std::abs(x));
  steps_per_unit_ = quantizer_.steps_per_unit;
  if (metric_.kind == Distance::kGower) {
    // Gower's mean is over no more columns than the query has.
    known -= std::ranges::count_if(steps_, [](double x) { return std::isnan(x); });
    steps_per_unit_ = known;
  }
  // Steps are rounded twice, here and in a row that is near.
  slack_ = steps_.size() * bound_.slack(4 * DBL_EPSILON * largest + kUnderflow) + kTotalUnderflow;
}

float TreeQuery::limit(double radius) const {
  const double steps = metric_.reach(radius) * steps_per_unit_;
  const double total = bound_.margin() * bound_.term(steps) + slack_;
  return total < kMaxLimit ? total : INFINITY;
}

}  // namespace fastml::neighbors
