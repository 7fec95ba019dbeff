#include "tree/split/chance.h"

#include <algorithm>
#include <numeric>

namespace fastml::tree {
namespace {

// The bits that a category gains by chance on one class, if it expects so many samples of the class
// or of the rest, whichever are fewer. It is exact for lone samples, and never passes one bit.
double chance_bits(double expected) {
  const double p = std::min(expected, 0.5);
  return p > 0 ? -p * std::log2(p) - (1 - p) * std::log2(1 - p) : 0;
}

// Where most categories have one or two samples, two subsets gain nearly what a branch each would,
// and so beat the mean of chance half of the time. These pay for some standard deviations more.
double paying_of_many(double present, double samples) {
  constexpr double kDeviations = 4;
  const double sparseness = std::min(present / samples, 1.0);
  return present + kDeviations * sparseness * std::sqrt(2 * present * (1 - sparseness));
}

double variance_of_targets(const OpenNode& node, Criterion criterion) {
  const Labels& labels = node.labels;
  double losses = 0, chi_squared = 0;
  for (int output = 0; output < labels.n_outputs; ++output) {
    const double prediction = node.predictions[output];
    for (int64_t i = 0; i < node.count; ++i) {
      const double target = labels.targets[i * labels.n_outputs + output];
      const double square = labels.weight(i) * labels.weight(i);
      losses += square * loss_of(criterion, target, prediction);
      // Among rare counts, a large category gains more than a lone sample loses.
      if (criterion == Criterion::kPoisson && prediction > 0) {
        chi_squared += square * (target - prediction) * (target - prediction) / (2 * prediction);
      }
    }
  }
  const double of_large = std::max(losses, chi_squared) / (node.weight * labels.n_outputs);
  return std::max(of_large, node.impurity * node.weight / node.count);
}

}  // namespace

void Chance::measure(const OpenNode& node, const Problem& problem) {
  node_ = &node;
  options_ = &problem.options;
  const Labels& labels = node.labels;
  if (labels.targets) return variances_.assign(1, variance_of_targets(node, options_->criterion));

  std::vector<double>& squares = variances_ = node.sums;
  if (labels.weights) {
    std::ranges::fill(squares, 0);
    problem.kernels.sum_classes(labels, node.count, true, squares.data());
  }
  const double all = std::accumulate(squares.begin(), squares.end(), 0.0) / labels.n_outputs;
  for (size_t c = 0; c < squares.size(); ++c) {
    const double p = node.sums[c] / node.weight;
    const double of_large =
        (squares[c] * (1 - p) * (1 - p) + (all - squares[c]) * p * p) / node.weight;
    variances_[c] = std::max(of_large, p * (1 - p) * node.weight / node.count);
  }
}

// Two subsets can follow only one class against the rest, so the costliest class sets the price.
double Chance::of_two_subsets(const Column& column, int64_t present) const {
  if (options_ == nullptr) return 0;
  const double paying = column.n_categories > kManyCategories
                            ? paying_of_many(present, node_->count)
                            : present - kFreeCategories;
  if (paying <= 0) return 0;
  double each = 0;
  for (size_t c = 0; c < variances_.size(); ++c) {
    double price = variances_[c] * (options_->criterion == Criterion::kGini ? 2 : 1);
    if (options_->criterion == Criterion::kEntropy) {
      const double p = node_->sums[c] / node_->weight, rarer = std::min(p, 1 - p);
      if (rarer <= kTieTolerance) continue;
      price *= chance_bits(rarer * node_->count / present) / (p * (1 - p));
    }
    each = std::max(each, price);
  }
  return options_->category_penalty * paying * each;
}

// C4.5 counts weights as samples. One class is given by the others, and gains nothing more.
double chance_of_a_branch_each(const OpenNode& node, int64_t present) {
  double sum = 0, most = 0;
  for (double weight : node.sums) {
    const double bits = chance_bits(std::min(weight, node.weight - weight) / present);
    sum += bits;
    most = std::max(most, bits);
  }
  return paying_of_many(present, node.weight) * (sum - most);
}

}  // namespace fastml::tree
