// The criteria, for the plain scan. Each takes samples one at a time, or a bin's sums at once. Its
// value() is minus the loss, but for a term that every split of a node has alike, and is summed
// over the outputs. mean(c) is a class's share or an output's prediction, less its centre.
//
// Accumulators only ever grow. Taking samples away instead would cancel when weights differ widely.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tree/split/running_median.h"

namespace fastml::tree {

// What an accumulator is made from. `memory` holds two numbers for each of the node's sums. It and
// `medians` serve one accumulator at a time.
struct AccumulatorContext {
  const Labels& labels;
  double* memory;
  const XLogX& xlogx;
  // For absolute error, by output.
  std::span<const SortedTargets> sorted_targets;
  std::vector<RunningMedian>& medians;
};

// `Term` is a function of a class's weight, whose sum over the classes is kept up to date.
template <class Term>
struct ClassAccumulator {
  explicit ClassAccumulator(const AccumulatorContext& context)
      : labels(context.labels), term{context.xlogx}, by_class(context.memory) {
    std::fill_n(by_class, 2 * labels.n_sums, 0);
  }

  void add(int64_t i) {
    for (int output = 0; output < labels.n_outputs; ++output) {
      add_to_class(labels.classes[i * labels.n_outputs + output], labels.weight(i));
    }
    weight += labels.weight(i);
  }
  void add_bin(const double* sums) {
    double added = 0;
    for (int c = 0; c < labels.n_sums; ++c) {
      if (sums[c] > 0) add_to_class(c, sums[c]);
      added += sums[c];
    }
    weight += added / labels.n_outputs;
  }
  void add_to_class(int c, double added) {
    const double fresh = term(by_class[2 * c] += added);
    sum_of_terms += fresh - std::exchange(by_class[2 * c + 1], fresh);
  }
  double value() const { return term.value(sum_of_terms, weight, labels.n_outputs); }
  double mean(int c) const { return by_class[2 * c] / weight; }

  const Labels labels;
  Term term;
  double* by_class;  // each class's weight, and its term
  double weight = 0, sum_of_terms = 0;
};

struct GiniTerm {
  double operator()(double weight) const { return weight * weight; }
  double value(double terms, double weight, int) const { return terms / weight; }

  const XLogX& unused;
};

struct EntropyTerm {
  double operator()(double weight) const { return xlogx(weight); }
  double value(double terms, double weight, int outputs) const {
    return terms - outputs * xlogx(weight);
  }

  const XLogX& xlogx;
};

using Gini = ClassAccumulator<GiniTerm>;
using Entropy = ClassAccumulator<EntropyTerm>;

struct SquaredError {
  explicit SquaredError(const AccumulatorContext& context)
      : labels(context.labels), by_output(context.memory) {
    std::fill_n(by_output, labels.n_outputs, 0);
  }

  void add(int64_t i) {
    weight += labels.weight(i);
    for (int j = 0; j < labels.n_outputs; ++j)
      by_output[j] += labels.weight(i) * labels.target(i, j);
  }
  void add_bin(const double* sums) {
    weight += sums[0];
    for (int j = 0; j < labels.n_outputs; ++j) by_output[j] += sums[1 + j];
  }
  double value() const {
    double squares = 0;
    for (double sum : std::span(by_output, labels.n_outputs)) squares += sum * sum;
    return squares / weight;
  }
  double mean(int output) const { return by_output[output] / weight; }

  const Labels labels;
  double* by_output;
  double weight = 0;
};

struct Poisson : SquaredError {
  using SquaredError::SquaredError;

  double value() const {
    double value = 0;
    for (double sum : std::span(by_output, labels.n_outputs)) {
      // A side of zeros would predict 0, which Poisson's loss forbids.
      value += sum > 0 ? sum * std::log(sum / weight) : -INFINITY;
    }
    return value;
  }
};

// It has no add_bin(), since sums do not tell a median.
struct AbsoluteError {
  explicit AbsoluteError(const AccumulatorContext& context)
      : labels(context.labels), by_output(context.medians) {
    by_output.resize(labels.n_outputs);
    for (int j = 0; j < labels.n_outputs; ++j) {
      by_output[j].reset(context.sorted_targets[j], labels.centres[j]);
    }
  }

  void add(int64_t i) {
    weight += labels.weight(i);
    for (int j = 0; j < labels.n_outputs; ++j) {
      by_output[j].add(i, labels.target(i, j), labels.weight(i), weight);
    }
  }
  double value() const {
    double value = 0;
    for (const RunningMedian& each : by_output) value -= each.loss();
    return value;
  }
  double mean(int output) const { return by_output[output].median(weight); }

  const Labels labels;
  std::vector<RunningMedian>& by_output;
  double weight = 0;
};

// Calls `function<Accumulator>()`.
auto with_accumulator(Criterion criterion, auto function) {
  switch (criterion) {
    case Criterion::kGini:
      return function.template operator()<Gini>();
    case Criterion::kEntropy:
      return function.template operator()<Entropy>();
    case Criterion::kSquaredError:
      return function.template operator()<SquaredError>();
    case Criterion::kPoisson:
      return function.template operator()<Poisson>();
    default:
      return function.template operator()<AbsoluteError>();
  }
}

}  // namespace fastml::tree
