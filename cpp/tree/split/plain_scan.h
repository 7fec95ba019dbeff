// The search that values every cut of a column, for any criterion, weights and outputs.
#pragma once

#include <numeric>

#include "tree/split/accumulators.h"
#include "tree/split/steps.h"

namespace fastml::tree {

struct PlainScratch {
  Scratch<double> memory, values, means, bin;
  std::vector<RunningMedian> medians;
};

template <class Accumulator>
class PlainScan {
 public:
  PlainScan(const OpenNode& node, const XLogX& xlogx, PlainScratch& scratch)
      : node_(node),
        context_{node.labels, scratch.memory.for_at_least(2 * node.sums.size()), xlogx,
                 node.sorted_targets, scratch.medians},
        scratch_(scratch) {}

  // It is good until the next accumulator is made.
  Accumulator sum_of(const Steps& steps) const {
    Accumulator accumulator(context_);
    if constexpr (requires { accumulator.add_bin(nullptr); }) {
      if (steps.sums) {
        accumulator.add_bin(merged_bins(steps));
        return accumulator;
      }
    }
    for (const Step& step : steps.list) steps.add(step, accumulator);
    return accumulator;
  }

  double unsplit_value() const {
    Accumulator all(context_);
    if constexpr (requires { all.add_bin(nullptr); }) {
      all.add_bin(node_.sums.data());
      return all.value();
    }
    return -node_.impurity * node_.weight * node_.labels.n_outputs;
  }

  // For a cut after each step but the last, the sum of its sides' values; -infinity if a side is
  // too small. With a `direction`, also if the sides' predictions break a monotonic constraint.
  std::span<const double> value_cuts(const Steps& steps, int64_t min_count, double min_weight,
                                     int direction = 0) {
    const int64_t cuts = steps.size() - 1;
    double* __restrict values = scratch_.values.for_at_least(cuts);
    double* __restrict right_means = direction ? scratch_.means.for_at_least(cuts) : nullptr;
    const auto value = [=](const Accumulator& side, int64_t count) {
      return count >= min_count && side.weight >= min_weight ? side.value() : -INFINITY;
    };
    {
      Accumulator right(context_);
      for (int64_t i = cuts - 1, count = 0; i >= 0; --i) {
        steps.add(steps[i + 1], right);
        values[i] = value(right, count += steps[i + 1].count);
        if (direction) right_means[i] = prediction(right);
      }
    }
    Accumulator left(context_);
    for (int64_t i = 0, count = 0; i < cuts; ++i) {
      steps.add(steps[i], left);
      values[i] += value(left, count += steps[i].count);
      if (direction && !is_monotonic(prediction(left), right_means[i], direction)) {
        values[i] = -INFINITY;
      }
    }
    return {values, size_t(cuts)};
  }

  // The same for one cut.
  double value_sides(const Steps& left, const Steps& right, int64_t min_count, double min_weight,
                     int direction) const {
    double value = 0, predictions[2] = {};
    for (int i = 0; const Steps& steps : {left, right}) {
      int64_t count = 0;
      for (const Step& step : steps.list) count += step.count;
      const Accumulator side = sum_of(steps);
      if (count < min_count || side.weight < min_weight) return -INFINITY;
      value += side.value();
      if (direction) predictions[i++] = prediction(side);
    }
    return !direction || is_monotonic(predictions[0], predictions[1], direction) ? value
                                                                                 : -INFINITY;
  }

  // Of the one output, or the share of the second of two classes.
  double prediction(const Accumulator& side) const {
    return node_.labels.targets ? node_.labels.centres[0] + side.mean(0) : side.mean(1);
  }

 private:
  const double* merged_bins(const Steps& steps) const {
    double* merged = scratch_.bin.for_at_least(node_.labels.n_sums);
    for (int c = 0; c < node_.labels.n_sums; ++c) {
      merged[c] =
          std::transform_reduce(steps.list.begin(), steps.list.end(), 0.0, std::plus(),
                                [&](const Step& step) { return steps.sums[step.first + c]; });
    }
    return merged;
  }

  bool is_monotonic(double left, double right, int direction) const {
    return std::min(left, right) >= node_.lowest && std::max(left, right) <= node_.highest &&
           (right - left) * direction >= 0;
  }

  const OpenNode& node_;
  const AccumulatorContext context_;
  PlainScratch& scratch_;
};

}  // namespace fastml::tree
