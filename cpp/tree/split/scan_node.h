// When a bound can serve, and the terms of the bounded scan's for each criterion.
#pragma once

#include "tree/split/open_node.h"

namespace fastml::tree {

// A bound takes the right side's sums for the node's less the left side's, which is safe only if no
// sample is negligible beside the others.
bool suits_bounds(const Problem& problem);

void describe(const OpenNode& node, const Options& options, double unsplit_value,
              const XLogX& xlogx, ScanNode& scan);

}  // namespace fastml::tree
