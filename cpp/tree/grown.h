// The result of growing. fastml/tree/_structure.py describes the fields.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace fastml::tree {

// Stands for a branch where a row goes down none, or down them all.
inline constexpr int32_t kStop = -1, kBlend = -2;

struct GrownNode {
  int32_t column = -1, missing_branch = kStop, unseen_branch = kStop;
  int64_t count = 0;
  double threshold = NAN, weight = 0, impurity = 0;
  // The weight of each class that is present or, in regression, the prediction as class 0.
  std::vector<std::pair<int32_t, double>> totals;
  std::vector<int32_t> listed;
  std::vector<GrownNode*> children;
};

// Each thread keeps the nodes that it makes. The root is the first of the first.
using GrownTree = std::vector<std::deque<GrownNode>>;

}  // namespace fastml::tree
