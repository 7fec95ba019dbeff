// Whether a tree of boxes would beat a scan, and how large its leaves should be, as told by a few
// walks through a tree of a sample.
#pragma once

#include "core/thread_pool.h"
#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

struct TreePlan {
  bool pays;
  int64_t leaf_rows;
};

// `has_codes` says whether a scan would read the quantizer's codes, or floats.
TreePlan plan_tree(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
                   bool has_codes, const Kernels& kernels, ThreadPool& pool);

}  // namespace fastml::neighbors
