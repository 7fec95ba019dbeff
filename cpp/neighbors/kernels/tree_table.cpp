// Compiled once for each tier, as table.cpp is.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "core/buffer.h"
#include "neighbors/kernels/tree_kernels.h"

#include FASTML_TRAITS

#include "neighbors/kernels/leaf_coding.h"
#include "neighbors/kernels/packet_walk.h"
#include "neighbors/kernels/tree_walk.h"

namespace fastml::neighbors::FASTML_TIER {

extern const TreeKernels kTreeKernels = {
    .packet_size = kLanes,
    .to_steps = to_steps,
    .find_ranges = find_ranges,
    .encode = encode,
    .walk = {walk_tree<Norm::kL2>, walk_tree<Norm::kL1>, walk_tree<Norm::kMax>, nullptr,
             walk_tree<Norm::kMismatches>, walk_tree<Norm::kPower>, walk_tree<Norm::kKnownL1>,
             walk_tree<Norm::kKnownL2>},
    .walk_to_leaves = walk_tree<Norm::kL2, Hits::kLeaves>,
    .walk_packet = {walk_packet<Norm::kL2>, walk_packet<Norm::kL1>, walk_packet<Norm::kMax>},
};

}  // namespace fastml::neighbors::FASTML_TIER

FASTML_END_TIER
