#include "neighbors/quantize/float_query.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "neighbors/quantize/direction.h"

namespace fastml::neighbors {
namespace {

// Twice float32's unit roundoff. The spare half covers all the float64 arithmetic.
constexpr double kEpsilon = FLT_EPSILON;
// More than any sum of float32 underflows: in steps, and in a total of powers.
constexpr double kUnderflow = 1e-12, kPowerUnderflow = 1e-30;

// The share by which a float32 sum of so many terms may err. It is above (1 + ε/2)^terms - 1.
double sum_error(int64_t terms) {
  const double first_order = (terms + 4) * kEpsilon;
  return first_order < 1 ? first_order : std::expm1(first_order);
}

}  // namespace

void FloatQuery::prepare(const double* point, Index::Workspace& workspace) {
  const ScalarQuantizer& quantizer = index_.quantizer();
  const int64_t width = index_.dimensions();
  floats_.resize(width);
  if (norm_ == Norm::kDot) {
    const Direction direction(point, quantizer, workspace.direction);
    std::copy(workspace.direction.begin(), workspace.direction.end(), floats_.begin());
    steps_per_unit_ = direction.steps_per_unit;
    residual_ =
        direction.shift + sum_error(width) * direction.length * quantizer.top * std::sqrt(width);
    return;
  }

  index_.kernels().to_floats(point, quantizer.centre.data(), quantizer.scale.data(), width,
                             floats_.data());
  int64_t known = 0;
  size_ = 0;
  for (double x : floats_) {
    if (std::isnan(x)) continue;
    size_ += is_squared(norm_) ? x * x : std::abs(x);
    ++known;
  }
  if (is_squared(norm_)) size_ = std::sqrt(size_);
  residual_ = 2 * kEpsilon * size_ + kUnderflow;
  // Gower's mean is over no more columns than the query has.
  steps_per_unit_ = norm_ == Norm::kKnownL1 ? known : quantizer.steps_per_unit;
  // Below 1 the triangle inequality holds for the powers, and not for their root.
  if (const double p = index_.metric().p; norm_ == Norm::kPower && p < 1) {
    residual_ = width * std::pow(residual_, p);
  }
}

double FloatQuery::limit(double radius) const {
  const double reach = index_.metric().reach(radius) * steps_per_unit_;
  if (norm_ == Norm::kDot) return reach + residual_;
  const double steps = reach * (1 + kEpsilon), p = index_.metric().p;
  double total = steps + residual_;
  if (is_squared(norm_)) total *= total;
  if (norm_ == Norm::kPower) {
    total = p < 1 ? std::pow(steps, p) + residual_ : std::pow(total, p);
    total = total * kPowerExcess + kPowerUnderflow;
  }
  return total * (1 + sum_error(floats_.size()));
}

int32_t FloatQuery::threshold(double radius) const {
  const double total = limit(radius);
  if (!(total < FLT_MAX)) return INT32_MIN;
  const int32_t bits =
      std::bit_cast<int32_t>(static_cast<float>(std::max<double>(total, -FLT_MAX)));
  // One more for the conversion, which may have rounded down.
  return -(bits ^ (bits >> 31 & INT32_MAX)) - 2;
}

bool FloatQuery::is_beyond(double total, double radius) const {
  const double within = limit(radius);
  if (norm_ != Norm::kL2) return total > within;
  const double lengths = 2 * size_ + std::sqrt(within);
  return total > within + sum_error(floats_.size()) * lengths * lengths;
}

}  // namespace fastml::neighbors
