// The exact distance of two sparse rows, with the bits that their dense forms would give.
#pragma once

#include <vector>

#include "core/sparse.h"
#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

// The exact routine adds column j to partial sum j % 8, and a column of two zeros changes no sum.
// So the other columns close ranks, each in its own lane, and the routine takes those short rows.
class PairDistance {
 public:
  PairDistance(const Metric& metric, const Kernels& kernels)
      : metric_(metric), kernels_(kernels), short_metric_{.kind = metric.kind, .p = metric.p} {}

  double operator()(SparseRow query, SparseRow row);

 private:
  // Returns the length of the short rows.
  int64_t close_ranks(SparseRow query, SparseRow row);

  const Metric& metric_;
  const Kernels& kernels_;
  Metric short_metric_;
  std::vector<double> query_, row_, point_;  // the first two are zeros between calls
};

}  // namespace fastml::neighbors
