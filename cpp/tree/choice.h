// Which column's split wins.
#pragma once

#include <span>

#include "tree/node.h"

namespace fastml::tree {

// Both take the splits in column order, and return null if none will do.

// The first with the highest score.
Split* choose_by_score(std::span<Split> splits, double tie_tolerance);

// The highest gain ratio among those of at least average gain.
Split* choose_by_gain_ratio(std::span<Split> splits, const Problem& problem, double total_weight);

}  // namespace fastml::tree
