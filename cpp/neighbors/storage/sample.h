// What a few points from all over the rows say about them. It affects speed alone.
#pragma once

#include <span>
#include <vector>

#include "neighbors/storage/columns.h"

namespace fastml::neighbors {

struct Sample {
  Sample(const MatrixView& rows, const Metric& metric, const Kernels& kernels);

  std::vector<double> weights;  // the metric's, or ones
  std::vector<double> centre;   // a typical value of each coordinate
  Ranges ranges;                // of (coordinate - centre) * weight, without outlying points
};

}  // namespace fastml::neighbors
