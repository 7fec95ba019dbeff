// The bound of the tree of boxes: a row within a radius has a float32 total of at most limit(),
// plus its leaf's slack. docs/design.md proves it.
#pragma once

#include <cmath>
#include <vector>

#include "neighbors/kernels/tree_kernels.h"
#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

class TreeBound {
 public:
  explicit TreeBound(const Metric& metric);

  // The term of a difference of so many steps, before any cap.
  double term(double steps) const {
    return power_ == 2 ? steps * steps : power_ == 1 ? steps : std::pow(steps, power_);
  }
  // How much an error of so many steps in one coordinate can add to a total.
  double slack(double error) const { return error_factor_ * term(error); }
  // The factor by which all other rounding can raise a total.
  double margin() const { return margin_; }

 private:
  double power_, margin_, error_factor_;
};

// A query as a walk takes it.
class TreeQuery {
 public:
  TreeQuery(const Metric& metric, const ScalarQuantizer& quantizer, const Kernels& kernels);

  void prepare(const double* point);
  std::span<const double> steps() const { return steps_; }

  float limit(double radius) const;

  // A walk that finds every row within the radius.
  Walk within(double radius) const { return {steps_.data(), power_, limit(radius), 0, 1, 0}; }
  // A walk that most likely finds the nearest rows. It has, if they lie within a radius whose
  // limit() is no higher than the walk's last.
  Walk nearest(int64_t wanted) const {
    return {steps_.data(), power_,        INFINITY,
            wanted,        guess_margin_, float(2 * (least_total_ + slack_))};
  }

 private:
  const Metric& metric_;
  const ScalarQuantizer& quantizer_;
  const TreeKernels& kernels_;
  TreeBound bound_;
  float power_, guess_margin_;
  double least_total_;  // that a radius of 0 reaches
  std::vector<double> steps_;
  double steps_per_unit_ = 0, slack_ = 0;
};

}  // namespace fastml::neighbors
