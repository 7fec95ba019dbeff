// The float screen's view of a query: float32, in steps from the quantizer's centre. docs/design.md
// proves the bound.
#pragma once

#include <vector>

#include "neighbors/index.h"

namespace fastml::neighbors {

class FloatQuery {
 public:
  explicit FloatQuery(const Index& index) : index_(index), norm_(index.metric().norm()) {}

  void prepare(const double* point, Index::Workspace& workspace);

  const std::vector<float>& floats() const { return floats_; }
  const int32_t* words() const { return reinterpret_cast<const int32_t*>(floats_.data()); }

  // Every row within `radius` scores above this.
  int32_t threshold(double radius) const;

  // Whether every row within `radius` has a lower float32 total than this. Other libraries
  // expand L2's as |q|^2 + |x|^2 - 2 q.x, which errs more.
  bool is_beyond(double total, double radius) const;

 private:
  double limit(double radius) const;

  const Index& index_;
  Norm norm_;
  std::vector<float> floats_;
  double steps_per_unit_ = 0;
  double size_ = 0;      // the query's length
  double residual_ = 0;  // in steps; for a power below 1, in its units
};

}  // namespace fastml::neighbors
