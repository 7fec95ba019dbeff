// Compiled once for each tier, with FASTML_TIER and FASTML_TRAITS naming it. Every shared header
// that the kernels use is included here, before the traits switch the target (simd/target.h).
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <span>
#include <type_traits>
#include <utility>

#include "core/buffer.h"
#include "neighbors/kernels/kernels.h"
#include "neighbors/quantize/bit_layout.h"

#include FASTML_TRAITS

#include "neighbors/kernels/bit_screen.h"
#include "neighbors/kernels/distance.h"
#include "neighbors/kernels/linear.h"
#include "neighbors/kernels/reading.h"
#include "neighbors/kernels/rounding.h"
#include "neighbors/kernels/scores.h"
#include "neighbors/kernels/screen.h"
#include "neighbors/kernels/selection.h"
#include "neighbors/kernels/transposing.h"

namespace fastml::neighbors::FASTML_TIER {

static_assert(Simd::kQueries <= kMaxLookups);

extern const TreeKernels kTreeKernels;

extern const Kernels kKernels = {
    .tile_rows = kTileRows,
    .bit_tile_rows = kBitTileRows,
    .codes_per_cycle = Simd::kCodesPerCycle,
    .floats_per_cycle = Simd::kFloatsPerCycle,
    .lookups_per_screen = Simd::kQueries,
    .lowest_zero_point = kHasHalfSums ? 0 : -Simd::kLowestFactor,
    .highest_zero_point = kHasHalfSums ? 255 : -Simd::kLowestFactor,
    .read_row = read_row,
    .copy_rows = copy_rows,
    .narrow = narrow,
    .extend_ranges = extend_ranges,
    .put_on_sphere = put_on_sphere,
    .locate = locate,
    .is_grid_point = is_grid_point,
    .round_row = round_row,
    .decode = decode,
    .round_query = round_query,
    .round_finely = round_finely,
    .query_words = query_words,
    .to_floats = to_floats,
    .multiply = multiply,
    .dot = dot,
    .add_multiple = add_multiple,
    .squared_length = squared_length,
    .byte_products = byte_products,
    .nth_best = nth_best,
    .to_tiles = to_tiles,
    .screen_bits = screen_bits,
    .screen_bytes = {screen<ProductScore>, screen<OverlapScore<Simd>>, screen<WidestGapScore>,
                     screen<ProductScore>, screen<MatchScore>, nullptr, nullptr, nullptr},
    .screen_floats = {screen<FloatScore<Norm::kL2>>, screen<FloatScore<Norm::kL1>>,
                      screen<FloatScore<Norm::kMax>>, screen<FloatScore<Norm::kDot>>, nullptr,
                      screen<FloatScore<Norm::kPower>>, screen<FloatScore<Norm::kKnownL1>>,
                      screen<FloatScore<Norm::kKnownL2>>},
    .distances_of_bytes = all_distances<int16_t, uint8_t>(std::make_index_sequence<kDistances>()),
    .distances_to_floats = all_distances<double, float>(std::make_index_sequence<kDistances>()),
    .distances_to_doubles = all_distances<double, double>(std::make_index_sequence<kDistances>()),
    .tree = kTreeKernels,
};

}  // namespace fastml::neighbors::FASTML_TIER

FASTML_END_TIER
