#include "tree/split/sorted_targets.h"

#include "tree/data/keys.h"

namespace fastml::tree {

SortedTargets::SortedTargets(const Labels& labels, int64_t count, int output)
    : entries(count), places(count) {
  std::vector<double> targets(count);
  for (int64_t i = 0; i < count; ++i) targets[i] = labels.targets[i * labels.n_outputs + output];
  Scratch<Keyed> scratch;
  const Keyed* sorted = sort_by_value(targets, scratch);
  for (int64_t place = 0; place < count; ++place) {
    const uint32_t i = sorted[place].index;
    places[i] = place;
    entries[place] = {targets[i], labels.weight(i), weight};
    weight += labels.weight(i);
  }
}

double SortedTargets::median() const {
  for (size_t i = 1; i < entries.size(); ++i) {
    const double excess = entries[i].weight_before - weight / 2;
    if (std::abs(excess) <= kTieTolerance * weight) {
      return (entries[i - 1].target + entries[i].target) / 2;
    }
    if (excess > 0) return entries[i - 1].target;
  }
  return entries.back().target;
}

}  // namespace fastml::tree
