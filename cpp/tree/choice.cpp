#include "tree/choice.h"

#include <algorithm>

namespace fastml::tree {

Split* choose_by_score(std::span<Split> splits, double tie_tolerance) {
  double best = -INFINITY;
  for (const Split& split : splits) best = std::max(best, split.score);
  for (Split& split : splits) {
    if (split.is_valid() && split.score >= best - tie_tolerance) return &split;
  }
  return nullptr;
}

Split* choose_by_gain_ratio(std::span<Split> splits, const Problem& problem, double total_weight) {
  // Columns of very many categories have inflated gains, and stay out of the average.
  const auto has_many = [&](int32_t categories) { return categories >= 0.3 * total_weight; };
  const bool all_have_many =
      std::all_of(problem.n_categories.begin(), problem.n_categories.end(), has_many);
  double sum = 0, count = 0;
  for (const Split& split : splits) {
    if (split.is_valid() && (all_have_many || !has_many(problem.n_categories[split.column]))) {
      sum += split.score, ++count;
    }
  }
  Split* best = nullptr;
  for (Split& split : splits) {
    if (count > 0 && split.is_valid() && split.score >= sum / count - 0.001 &&
        split.gain_ratio - (best ? best->gain_ratio : 0) > kC45Tolerance) {
      best = &split;
    }
  }
  return best;
}

}  // namespace fastml::tree
