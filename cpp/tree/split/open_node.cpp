#include "tree/split/open_node.h"

#include <algorithm>
#include <numeric>

namespace fastml::tree {
namespace {

void drop_absent_classes(OpenNode& node) {
  if (std::ranges::count(node.sums, 0.0) == 0) return;
  const int64_t outputs = node.labels.n_outputs, before = node.classes.size();
  int64_t present = 0;
  // The numbers go in the vector that only regression needs, to spare an allocation.
  std::vector<double>& renumbered = node.predictions;
  renumbered.resize(before);
  for (int64_t c = 0; c < before; ++c) {
    renumbered[c] = present;
    node.classes[present] = node.classes[c];
    node.sums[present] = node.sums[c];
    present += node.sums[c] > 0;
  }
  node.sums.resize(present);
  node.classes.resize(present);
  if (present == outputs) return;  // a pure node is a leaf
  for (int32_t& label :
       std::span(node.range_of(node.samples->labels, outputs), node.count * outputs)) {
    label = renumbered[label];
  }
}

void summarise_classes(OpenNode& node, const Problem& problem) {
  const Criterion criterion = problem.options.criterion;
  node.sums.assign(node.classes.size(), 0);
  node.labels.n_sums = node.sums.size();
  problem.kernels.sum_classes(node.labels, node.count, false, node.sums.data());
  drop_absent_classes(node);
  const int outputs = node.labels.n_outputs;
  node.weight = std::accumulate(node.sums.begin(), node.sums.end(), 0.0) / outputs;
  node.is_pure = std::ssize(node.sums) == outputs;
  if (node.is_pure) return;
  for (double weight : node.sums) {
    const double share = weight / node.weight;
    node.impurity += share * (criterion == Criterion::kGini ? 1 - share : -std::log2(share));
  }
  node.impurity /= outputs;
  const double bits = criterion == Criterion::kGini ? 0 : std::abs(std::log2(node.weight));
  node.tie_tolerance = kTieTolerance * node.weight * (1 + bits);
}

// Sets the output's prediction and its sum, and returns its loss.
double summarise_output(OpenNode& node, int output, Criterion criterion) {
  const Labels labels = node.labels;
  const auto target = [=](int64_t i) { return labels.targets[i * labels.n_outputs + output]; };
  double weight = 0, sum = 0;
  bool is_pure = true;
  for (int64_t i = 0; i < node.count; ++i) {
    weight += labels.weight(i);
    sum += labels.weight(i) * (target(i) - target(0));
    is_pure &= target(i) == target(0);
  }
  node.sums[0] = node.weight = weight;
  node.is_pure &= is_pure;
  const double prediction = node.predictions[output] =
      criterion == Criterion::kAbsoluteError
          ? node.sorted_targets.emplace_back(labels, node.count, output).median()
          : target(0) + sum / weight;
  double loss = 0, errors = 0;
  for (int64_t i = 0; i < node.count && !is_pure; ++i) {
    errors += labels.weight(i) * (target(i) - prediction);
    loss += labels.weight(i) * loss_of(criterion, target(i), prediction);
  }
  node.sums[1 + output] = errors + (criterion == Criterion::kPoisson ? weight * prediction : 0);
  return loss;
}

void summarise_targets(OpenNode& node, const Problem& problem) {
  const Criterion criterion = problem.options.criterion;
  const int outputs = node.labels.n_outputs;
  const bool is_poisson = criterion == Criterion::kPoisson;
  node.sums.resize(1 + outputs);
  node.sorted_targets.clear();
  // Poisson's loss cannot be centred, so zeros follow the predictions.
  node.predictions.assign(2 * outputs, 0);
  node.labels.centres = &node.predictions[is_poisson ? outputs : 0];
  double loss = 0, scale = 0;
  for (int output = 0; output < outputs; ++output) {
    loss += summarise_output(node, output, criterion) / outputs;
    scale += node.sums[1 + output] / outputs;
  }
  node.impurity = loss / node.weight;
  node.tie_tolerance = kTieTolerance * (is_poisson ? scale : loss);
}

}  // namespace

void summarise(OpenNode& node, const Problem& problem) {
  Samples& samples = *node.samples;
  node.labels = {.classes = node.range_of(samples.labels, problem.n_outputs),
                 .targets = node.range_of(samples.targets, problem.n_outputs),
                 .weights = node.range_of(samples.weights),
                 .centres = nullptr,
                 .n_outputs = problem.n_outputs,
                 .n_sums = 0};
  node.impurity = 0;
  node.is_pure = true;
  (node.labels.targets ? summarise_targets : summarise_classes)(node, problem);
  node.labels.n_sums = node.sums.size();
}

}  // namespace fastml::tree
