// What a sample tells of how well a few axes would serve.
#pragma once

#include "neighbors/partition/pca.h"

namespace fastml::neighbors {

// About how many dimensions share the spread.
double effective_dimensions(const FloatRows& points, const Kernels& kernels);

// For each multiple of kProductColumns as the reduced dimensions: how many of the points would pass
// the screen of one of them that seeks its nearest.
std::vector<double> pass_rates(const FloatRows& points, const Pca& axes, const Kernels& kernels,
                               ThreadPool& pool);

}  // namespace fastml::neighbors
