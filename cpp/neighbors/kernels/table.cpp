// Compiled once for each tier, with FASTML_TIER and FASTML_TRAITS naming it. Every shared header
// that the kernels use is included here, before the traits switch the target (simd/target.h).
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/buffer.h"
#include "neighbors/kernels.h"

#include FASTML_TRAITS

#include "neighbors/kernels/distance.h"
#include "neighbors/kernels/reading.h"
#include "neighbors/kernels/rounding.h"
#include "neighbors/kernels/scores.h"
#include "neighbors/kernels/screen.h"

namespace fastml::FASTML_TIER {

static_assert(Simd::kQueries <= kMostLookups);

extern const Kernels kKernels = {
    .tile_rows = kTileRows,
    .lookups_per_screen = Simd::kQueries,
    .lowest_pivot = kHasHalfSums ? 0 : -Simd::kLowestFactor,
    .highest_pivot = kHasHalfSums ? 255 : -Simd::kLowestFactor,
    .read_row = read_row,
    .copy_rows = copy_rows,
    .extend_ranges = extend_ranges,
    .locate = locate,
    .is_grid_point = is_grid_point,
    .round_row = round_row,
    .decode = decode,
    .round_query = round_query,
    .query_words = query_words,
    .to_floats = to_floats,
    .screen_bytes = screen<ByteScore>,
    .screen_bits = screen<BitScore>,
    .screen_floats = screen<FloatScore>,
    .distance_to_floats = distance<float>,
    .distance_to_doubles = distance<double>,
};

}  // namespace fastml::FASTML_TIER

FASTML_END_TIER
