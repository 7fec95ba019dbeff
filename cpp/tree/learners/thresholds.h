// The number that a tree stores for a cut between two neighbouring values, low < high.
#pragma once

#include <span>

namespace fastml::tree {

// Their midpoint, in as few digits as its precision justifies. It is at least `low` and below
// `high`, unless the two are equal. For float32 data, it splits every float32 alike whether or not
// it is rounded to one.
double cart_threshold(double low, double high, bool is_float32);

// The largest of the sorted `values` that is not above their midpoint.
double c45_threshold(double low, double high, std::span<const double> values);

}  // namespace fastml::tree
