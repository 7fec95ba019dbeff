#include "tree/split/scan_node.h"

#include <algorithm>
#include <numbers>

namespace fastml::tree {

bool suits_bounds(const Problem& problem) {
  constexpr double kMaxWeightRatio = 1e6, kMinShareOfCounts = 1e-9;
  const Criterion criterion = problem.options.criterion;
  if (problem.n_outputs > 1) return false;
  if (!problem.weights.empty()) {
    const double least = std::ranges::max(problem.weights) / kMaxWeightRatio;
    int64_t too_light = 0;
    for (double weight : problem.weights) too_light |= (weight > 0) & (weight < least);
    if (too_light) return false;
  }
  if (criterion != Criterion::kPoisson) return true;
  double least = INFINITY, total = 0;
  for (size_t row = 0; row < problem.targets.size(); ++row) {
    const double count =
        problem.targets[row] * (problem.weights.empty() ? 1 : problem.weights[row]);
    least = std::min(least, count > 0 ? count : INFINITY);
    total += count;
  }
  return least >= kMinShareOfCounts * total;
}

void describe(const OpenNode& node, const Options& options, double unsplit_value,
              const XLogX& xlogx, ScanNode& scan) {
  scan.labels = node.labels;
  scan.criterion = options.criterion;
  scan.weight = node.weight;
  scan.min_weight = options.min_leaf_weight;
  scan.count = node.count;
  scan.min_count = options.min_samples_leaf;
  scan.unsplit_value = unsplit_value;
  scan.tie_tolerance = node.tie_tolerance;
  scan.xlogx = &xlogx;
  for (int c = 0; c < padded_sums(node.labels.n_sums); ++c) {
    const bool is_padding = c >= node.labels.n_sums, is_weight = node.labels.targets && c == 0;
    scan.totals[c] = is_padding ? 0 : node.sums[c];
    const double mean = scan.means[c] = scan.totals[c] / node.weight;
    scan.scales[c] = is_padding || is_weight                    ? 0
                     : options.criterion == Criterion::kEntropy ? std::numbers::log2e / mean
                     : options.criterion == Criterion::kPoisson ? 1 / mean
                                                                : 1;
  }
}

}  // namespace fastml::tree
