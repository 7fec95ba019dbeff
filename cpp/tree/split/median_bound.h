// The block bound of absolute error.
//
// At a level t of the targets, call a side's weight below t, less that above it, its surplus. A cut
// gains the integral, over the t at which the two surpluses differ in sign, of the lesser one's
// size. A histogram of the targets bounds both surpluses, for a whole block of cuts at once.
#pragma once

#include "tree/split/steps.h"

namespace fastml::tree {

// False only if no cut of the steps gains as much as `needed`. The node has one output.
bool may_gain(const SortedTargets& targets, const Steps& steps, const Labels& labels, double needed,
              Scratch<double>& scratch);

}  // namespace fastml::tree
