#include "tree/partition.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/batches.h"

namespace fastml::tree {

void Partition::plan(const Node& node, int64_t n_branches) {
  // Shared cases are counted first, at index 0.
  std::vector<uint32_t> counts(n_branches + 1);
  place_ = place_room_.for_at_least(node.count);
  for (int64_t i = 0; i < node.count; ++i) place_[i] = counts[branch_[i] + 1]++;
  const uint32_t shared = counts[0];

  std::vector<double> weights(n_branches + 1);
  const Labels labels = node.labels();
  for (int64_t i = 0; shared > 0 && i < node.count; ++i)
    weights[branch_[i] + 1] += labels.weight(i);
  const double known = std::accumulate(weights.begin() + 1, weights.end(), 0.0);

  shares_.clear();
  starts_.assign(1, 0);
  for (int32_t branch = 0; branch < n_branches; ++branch) {
    int64_t end = int64_t{starts_.back()} + counts[branch + 1];
    if (shared > 0 && weights[branch + 1] / known > kC45Tolerance) {
      shares_.push_back({branch, uint32_t(end), weights[branch + 1] / known});
      end += shared;
    }
    if (end > INT32_MAX)
      throw std::length_error("too many missing values to share among the branches");
    starts_.push_back(end);
  }
  for (int64_t i = 0; i < node.count; ++i)
    place_[i] += branch_[i] == kShared ? 0 : starts_[branch_[i]];

  target_ = node.cases, base_ = node.begin;
  if (shared == 0) return;
  target_ = std::make_shared<Cases>(), base_ = 0;
  target_->sorted.resize(node.cases->sorted.size());
  target_->packed.resize(node.cases->packed.size());
}

// `scatter(from, to)` fills the children's range.
template <class T, class Scatter>
void Partition::move(const Node& node, Buffer<T>& from, Buffer<T>& to, Scratch<uint64_t>& spare,
                     Scatter scatter) const {
  if (from.empty()) return;
  if (&from != &to) {
    to = Buffer<T>(starts_.back());
    return scatter(node.range_of(from), to.data());
  }
  T* moved = reinterpret_cast<T*>(spare.for_at_least(node.count));
  scatter(node.range_of(from), moved);
  std::copy_n(moved, node.count, node.range_of(from));
}

template <class T>
void Partition::move_by_case(const Node& node, Buffer<T>& from, Buffer<T>& to,
                             Scratch<uint64_t>& spare) const {
  move(node, from, to, spare, [&, count = node.count, place = place_](const T* values, T* moved) {
    if (&from == &to) {
      for (int64_t i = 0; i < count; ++i) moved[place[i]] = values[i];
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      if (branch_[i] != kShared) {
        moved[place[i]] = values[i];
      } else {
        for (const Share& share : shares_) moved[share.first + place[i]] = values[i];
      }
    }
  });
}

void Partition::move_labels(const Node& node, Scratch<uint64_t>& spare) const {
  Cases &from = *node.cases, &to = *target_;
  move_by_case(node, from.rows, to.rows, spare);
  move_by_case(node, from.labels, to.labels, spare);
  move_by_case(node, from.targets, to.targets, spare);
  move_by_case(node, from.weights, to.weights, spare);
  if (&from == &to) return;
  if (to.weights.empty()) {
    to.weights = Buffer<double>(starts_.back());
    std::fill_n(to.weights.data(), starts_.back(), 1.0);
  }
  for (const Share& share : shares_) {
    for (uint32_t i = share.first; i < starts_[share.branch + 1]; ++i)
      to.weights[i] *= share.fraction;
  }
}

void Partition::move_packed(const Node& node, int64_t word, Scratch<uint64_t>& spare) const {
  move_by_case(node, node.cases->packed[word], target_->packed[word], spare);
}

void Partition::move_sorted(const Node& node, int64_t place, Scratch<uint64_t>& spare) const {
  Buffer<Entry>&from = node.cases->sorted[place], &to = target_->sorted[place];
  if (&from == &to && starts_.size() == 3) {
    return move_sorted_in_two(node.range_of(from), node.count,
                              reinterpret_cast<Entry*>(spare.for_at_least(node.count + 1)));
  }
  move(node, from, to, spare, [&](const Entry* entries, Entry* moved) {
    std::vector<uint32_t> next = starts_;
    const auto put = [&](int32_t branch, uint32_t new_place, uint32_t rank) {
      moved[next[branch]++] = {new_place - starts_[branch], rank};
    };
    for (const auto [index, rank] : std::span(entries, node.count)) {
      if (branch_[index] != kShared) {
        put(branch_[index], place_[index], rank);
      } else {
        for (const Share& share : shares_) put(share.branch, share.first + place_[index], rank);
      }
    }
  });
}

// Writes each entry to both sides and advances one, so there is no branch to mispredict.
void Partition::move_sorted_in_two(Entry* entries, int64_t count, Entry* spare) const {
  const uint32_t* place = place_;
  const uint32_t middle = starts_[1];
  int64_t left = 0, done = 0;
  const auto placed = [&](int64_t i) {
    return uint64_t{entries[i].rank} << 32 | place[entries[i].index];
  };
  const auto put = [&](uint64_t entry) {
    const uint64_t on_right = entry - middle;
    std::memcpy(entries + left, &entry, sizeof entry);
    std::memcpy(spare + (done++ - left), &on_right, sizeof entry);
    left += uint32_t(entry) < middle;
  };
  load_then_put(count, placed, put);
  std::copy_n(spare, count - left, entries + left);
}

}  // namespace fastml::tree
