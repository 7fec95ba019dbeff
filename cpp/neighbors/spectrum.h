// What a sample tells of how well a few axes would serve.
#pragma once

#include "neighbors/axes.h"

namespace fastml {

// About how many dimensions share the spread.
double effective_dimensions(const FloatRows& points, const Kernels& kernels);

// For each multiple of kProductColumns as the reduced dimensions: how many of the points would pass
// the screen of one of them that seeks its nearest.
std::vector<double> crowds(const FloatRows& points, const Axes& axes, const Kernels& kernels,
                           Team& team);

}  // namespace fastml
