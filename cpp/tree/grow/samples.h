// Makes the samples that a node starts from.
#pragma once

#include "tree/split/open_node.h"

namespace fastml::tree {

// Every row that has a weight, with the orders that are worth keeping from node to node.
Samples root_samples(const Problem& problem, ThreadPool& pool);

// Gives a node a copy of its samples, with its fraction of the shared ones. That waits until the
// node's turn, so memory holds one branch's copy and not all of them.
void take_shared_samples(OpenNode& node, const Problem& problem);

}  // namespace fastml::tree
