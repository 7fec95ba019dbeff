#include "tree/split/median_bound.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fastml::tree {

bool may_gain(const SortedTargets& targets, const Steps& steps, const Labels& labels, double needed,
              Scratch<double>& scratch) {
  // In a smaller node the bound is too loose to pay.
  constexpr int64_t kMinSamples = 64;
  constexpr double kRounding = 1e-6;
  const int64_t count = targets.entries.size();
  if (count < kMinSamples || needed <= 0) return true;

  // About as many bins as each has samples, up to 256.
  const int bits = std::bit_width(uint64_t(count)), shift = std::max(bits / 2, bits - 8);
  const int64_t n_bins = divide_up(count, int64_t{1} << shift), block = int64_t{1} << (shift - 1);
  // By bin: the block's weight in it, and its width. Up to its end: the weight before the block,
  // and the node's surplus.
  double* __restrict added = scratch.for_at_least(4 * n_bins);
  double* __restrict before = added + n_bins, * __restrict widths = before + n_bins, * __restrict surpluses = widths + n_bins;
  for (int64_t k = 0; k < n_bins; ++k) {
    const auto& end = targets.entries[std::min((k + 1) << shift, count - 1)];
    added[k] = before[k] = 0;
    widths[k] = end.target - targets.entries[k << shift].target;
    surpluses[k] = k + 1 < n_bins ? 2 * end.weight_before - targets.weight : targets.weight;
  }

  double weight_before = 0, weight_through = 0;
  const auto block_may_gain = [&] {
    // The left side's surplus is at most `high`, and at least `low`, at a bin's start.
    double gain = 0, below = 0, surplus = -targets.weight;
    double high = -weight_before, low = -weight_through;
    for (int64_t k = 0; k < n_bins; ++k) {
      below += std::exchange(added[k], 0);
      const double both = 2 * before[k] + below;
      const double next_high = both - weight_before, next_low = both - weight_through;
      const double if_left_is_lower = std::min(next_high, high - surplus);
      const double if_left_is_higher = std::min(-low, surpluses[k] - next_low);
      gain += widths[k] * std::max(std::max(if_left_is_lower, if_left_is_higher), 0.0);
      before[k] += below;
      high = next_high, low = next_low, surplus = surpluses[k];
    }
    weight_before = weight_through;
    return gain * (1 + kRounding) >= needed;
  };
  int64_t taken = 0;
  for (const Step& step : steps.list) {
    for (uint32_t i : std::span(steps.order + step.first, step.count)) {
      added[targets.places[i] >> shift] += labels.weight(i);
      weight_through += labels.weight(i);
      if ((++taken & (block - 1)) == 0 && block_may_gain()) return true;
    }
  }
  return block_may_gain();
}

}  // namespace fastml::tree
