#include "tree/grow/partition.h"

#include <algorithm>
#include <numeric>

namespace fastml::tree {

void Partition::plan(const OpenNode& node, int64_t n_branches, bool has_orders) {
  const std::span<int32_t> branches(branches_, node.count);
  places_ = place_scratch_.for_at_least(node.count);
  uint32_t sum = 0;
  int32_t any = 0;
  for (int32_t branch : branches) {
    sum += branch;
    any |= branch;
  }
  const bool has_shared = any < 0;
  if (n_branches == 2 && !has_shared) {
    starts_ = {0, uint32_t(node.count - sum), uint32_t(node.count), uint32_t(node.count)};
    if (has_orders || node.labels.n_outputs > 1) place_in_two(node.count);
    return;
  }

  starts_.assign(n_branches + 2, 0);
  for (int64_t i = 0; i < node.count; ++i) {
    if (branches[i] < 0) branches[i] = n_branches;
    places_[i] = starts_[branches[i]]++;
  }
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0u);
  for (int64_t i = 0; i < node.count; ++i) places_[i] += starts_[branches[i]];
  if (!has_shared) return;
  fractions_.assign(n_branches + 1, 0);
  for (int64_t i = 0; i < node.count; ++i) fractions_[branches[i]] += node.labels.weight(i);
  const double known = std::accumulate(fractions_.begin(), fractions_.end() - 1, 0.0);
  for (double& fraction : fractions_) fraction /= known;
}

void Partition::place_in_two(int64_t count) {
  const int32_t* __restrict branches = branches_;
  uint32_t* __restrict places = places_;
  const uint32_t middle = starts_[1];
  for (uint32_t i = 0, right = 0; i < count; ++i) {
    const uint32_t is_right = -branches[i];
    places[i] = ((middle + right) & is_right) | ((i - right) & ~is_right);
    right += branches[i];
  }
}

template <class T>
void Partition::move(T* values, int64_t count, int64_t each, Scratch<double>& spare) const {
  if (!values) return;
  T* __restrict moved = reinterpret_cast<T*>(spare.for_at_least(count * each));
  const uint32_t* places = places_;
  for (int64_t j = 0; j < each; ++j) {
    for (int64_t i = 0; i < count; ++i) moved[places[i] * each + j] = values[i * each + j];
  }
  std::copy_n(moved, count * each, values);
}

void Partition::move_samples(const OpenNode& node, const Kernels& kernels,
                             Scratch<double>& spare) const {
  Samples& samples = *node.samples;
  const int64_t outputs = node.labels.n_outputs;
  if (is_in_two() && outputs == 1) {
    double* doubles = spare.for_at_least(node.count + kSlack);
    const size_t count = node.count;
    for (uint32_t* words : {node.range_of(samples.rows),
                            reinterpret_cast<uint32_t*>(node.range_of(samples.labels))}) {
      if (words)
        kernels.partition_words({words, count}, branches_, reinterpret_cast<uint32_t*>(doubles));
    }
    for (double* values : {node.range_of(samples.targets), node.range_of(samples.weights)}) {
      if (values) kernels.partition_doubles({values, count}, branches_, doubles);
    }
    return;
  }
  move(node.range_of(samples.rows), node.count, 1, spare);
  move(node.range_of(samples.labels, outputs), node.count, outputs, spare);
  move(node.range_of(samples.targets, outputs), node.count, outputs, spare);
  move(node.range_of(samples.weights), node.count, 1, spare);
}

void Partition::move_order(std::span<uint32_t> order, const Kernels& kernels,
                           Scratch<double>& spare) const {
  uint32_t* moved = reinterpret_cast<uint32_t*>(spare.for_at_least(order.size() / 2 + kSlack));
  if (is_in_two()) return kernels.partition_order(order, places_, starts_[1], moved);
  std::vector<uint32_t> next = starts_;
  for (uint32_t index : order) {
    const int32_t branch = branches_[index];
    moved[next[branch]++] = places_[index] - starts_[branch];
  }
  std::copy_n(moved, order.size(), order.begin());
}

}  // namespace fastml::tree
