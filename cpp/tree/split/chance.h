// What a split on m categories would gain if they had nothing to do with the labels.
//
// The best of many subsets always looks good, so a column such as a serial number would take over
// the tree. By chance, each category's mean differs from the node's by about enough to gain one
// sample's variance. A split pays that for each category, which leaves noise with nothing.
// docs/trees.md gives the form for each criterion.
#pragma once

#include <vector>

#include "tree/split/open_node.h"

namespace fastml::tree {

// A column of more categories than this pays for every one, and C4.5 guards only such columns.
inline constexpr int kManyCategories = 64;
// Any other column has this many for nothing, as a numeric column has its choice of cuts.
inline constexpr int kFreeCategories = 4;

// In bits, for C4.5's split with a branch for each of the node's `present` categories.
double chance_of_a_branch_each(const OpenNode& node, int64_t present);

class Chance {
 public:
  void measure(const OpenNode& node, const Problem& problem);

  // For the best two subsets of a column's `present` categories. It is 0 until a node is measured.
  double of_two_subsets(const Column& column, int64_t present) const;

 private:
  const OpenNode* node_ = nullptr;
  const Options* options_ = nullptr;
  // For each class against the rest, or for the targets: what a category gains by chance. For a
  // large one that is sum(weight^2 * loss) / sum(weight), and for a lone sample the mean of weight
  // * loss.
  std::vector<double> variances_;
};

}  // namespace fastml::tree
