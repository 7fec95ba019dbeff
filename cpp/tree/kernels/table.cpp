// Compiled once for each tier. simd/target.h says why the includes come in this order.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/batches.h"
#include "core/bits.h"
#include "tree/kernels/kernels.h"

#include FASTML_TRAITS

#include "tree/kernels/bounded_scan.h"
#include "tree/kernels/histograms.h"
#include "tree/kernels/partitioning.h"

namespace fastml::tree::FASTML_TIER {

extern const Kernels kKernels = {
    .sum_classes = sum_classes,
    .fill_narrow = fill_histograms<uint8_t>,
    .fill_wide = fill_histograms<uint32_t>,
    .list_steps = list_steps,
    .clear_sums = clear_sums,
    .scan_histogram = scan_histogram,
    .scan_order = scan_order,
    .rate_steps = rate_steps,
    .partition_words = partition_values<uint32_t>,
    .partition_doubles = partition_values<double>,
    .partition_order = partition_order,
};

}  // namespace fastml::tree::FASTML_TIER

FASTML_END_TIER
