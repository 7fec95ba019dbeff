// From a split of CART to the test that the tree stores, and the branch that each sample takes.
// What the node never saw, a missing value or a category, goes to its heavier side.
#pragma once

#include "tree/learners/learner.h"

namespace fastml::tree {

// For numbers and ordered categories.
void test_threshold(const Branching& branching, const RankedColumns& data);
void test_subsets(const Branching& branching, const RankedColumns& data);

}  // namespace fastml::tree
