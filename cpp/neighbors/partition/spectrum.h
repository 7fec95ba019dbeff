// What a sample tells of how well a few axes would serve.
#pragma once

#include "neighbors/partition/pca.h"
#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

// Whether far fewer dimensions than the points have share their spread.
bool has_few_axes(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
                  const Kernels& kernels);

// For each multiple of kProductColumns as the reduced dimensions: how many of the points would pass
// the screen of one of them that seeks its nearest.
std::vector<double> pass_rates(const FloatRows& points, const Pca& axes, const Kernels& kernels,
                               ThreadPool& pool);

}  // namespace fastml::neighbors
