// A node's targets in rising order, for the medians of absolute error.
#pragma once

#include <vector>

#include "tree/kernels/kernels.h"

namespace fastml::tree {

struct SortedTargets {
  struct Entry {
    double target, weight;
    double weight_before;
  };

  SortedTargets(const Labels& labels, int64_t count, int output);

  // Where exactly half of the weight lies on each side, it is midway between two targets.
  double median() const;

  std::vector<Entry> entries;
  std::vector<uint32_t> places;  // each sample's, in `entries`
  double weight = 0;
};

}  // namespace fastml::tree
