// Whether a tree of boxes would beat a scan, as told by a few walks through a tree of a sample.
#pragma once

#include "core/thread_pool.h"
#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

// `has_codes` says whether a scan would read the quantizer's codes, or floats.
bool tree_pays(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
               bool has_codes, const Kernels& kernels, ThreadPool& pool);

}  // namespace fastml::neighbors
