#include "tree/node.h"

#include <algorithm>

namespace fastml::tree {
namespace {

void summarise_classes(Node& node, Criterion criterion) {
  const Labels labels = node.labels();
  std::vector<double>& weights = node.class_weights;
  weights.assign(node.classes.size(), 0);
  for (int64_t i = 0; i < node.count; ++i) weights[labels.classes[i]] += labels.weight(i);

  if (std::count(weights.begin(), weights.end(), 0.0) > 0) {
    std::vector<int32_t> renumbered(weights.size());
    size_t present = 0;
    for (size_t c = 0; c < weights.size(); ++c) {
      if (weights[c] == 0) continue;
      weights[present] = weights[c];
      node.classes[present] = node.classes[c];
      renumbered[c] = present++;
    }
    weights.resize(present);
    node.classes.resize(present);
    for (int32_t& label : std::span(node.range_of(node.cases->labels), node.count)) {
      label = renumbered[label];
    }
  }

  for (double weight : weights) node.weight += weight;
  for (double weight : weights) {
    const double share = weight / node.weight;
    node.impurity += share * (criterion == Criterion::kGini ? 1 - share : -std::log2(share));
  }
  node.is_pure = weights.size() < 2;
  const double bits = criterion == Criterion::kGini ? 0 : std::abs(std::log2(node.weight));
  node.tie_tolerance = kTieTolerance * node.weight * (1 + bits);
}

// Where exactly half of the weight lies on each side, it is midway between two targets.
double weighted_median(const Node& node) {
  const Labels labels = node.labels();
  std::vector<std::pair<double, double>> cases(node.count);
  for (int64_t i = 0; i < node.count; ++i) cases[i] = {labels.targets[i], labels.weight(i)};
  std::sort(cases.begin(), cases.end());
  double excess = -node.weight / 2;
  for (int64_t i = 0; i + 1 < node.count; ++i) {
    excess += cases[i].second;
    if (std::abs(excess) <= kTieTolerance * node.weight)
      return (cases[i].first + cases[i + 1].first) / 2;
    if (excess > 0) return cases[i].first;
  }
  return cases.back().first;
}

void summarise_targets(Node& node, Criterion criterion) {
  const Labels labels = node.labels();
  const double first = labels.targets[0];
  double sum = 0;
  for (int64_t i = 0; i < node.count; ++i) {
    node.weight += labels.weight(i);
    sum += labels.weight(i) * (labels.targets[i] - first);
    node.is_pure &= labels.targets[i] == first;
  }
  const double prediction =
      criterion == Criterion::kAbsoluteError ? weighted_median(node) : first + sum / node.weight;

  double loss = 0;
  for (int64_t i = 0; i < node.count && !node.is_pure; ++i) {
    const double target = labels.targets[i], error = target - prediction;
    if (criterion == Criterion::kSquaredError) loss += labels.weight(i) * error * error;
    if (criterion == Criterion::kAbsoluteError) loss += labels.weight(i) * std::abs(error);
    if (criterion == Criterion::kPoisson && target > 0) {
      loss += labels.weight(i) * target * std::log(target / prediction);
    }
  }
  node.prediction = node.centre = prediction;
  node.impurity = loss / node.weight;
  node.tie_tolerance = kTieTolerance * std::abs(loss);
  if (criterion == Criterion::kPoisson) {
    node.centre = 0;
    node.tie_tolerance = kTieTolerance * node.weight * prediction;
  }
}

}  // namespace

void summarise(Node& node, Criterion criterion) {
  if (node.cases->targets.empty()) return summarise_classes(node, criterion);
  summarise_targets(node, criterion);
}

}  // namespace fastml::tree
