// From a chosen split to the test that the tree stores, and the branch that each case takes.
#pragma once

#include "tree/grown.h"
#include "tree/node.h"

namespace fastml::tree {

// Describes the test in `grown`, writes `branches` and returns how many there are.
int64_t assign_branches(const Problem& problem, const Column& column, const Node& node,
                        const Split& split, int32_t* branches, GrownNode& grown);

}  // namespace fastml::tree
