// The weighted median of a growing subset of a node's targets.
#pragma once

#include <bit>
#include <utility>

#include "tree/split/sorted_targets.h"

namespace fastml::tree {

// A set of small numbers, as bits. Each higher level marks the words below it that are not empty,
// so a wide gap is crossed in a few steps.
class BitTree {
 public:
  // Empties the set, in time that follows its members, and makes room for numbers below `limit`.
  void reset(uint64_t limit) {
    if (depth_ > 0) clear(depth_ - 1, 0);
    for (depth_ = 0; depth_ == 0 || limit > 1; ++depth_) {
      limit = (limit + 63) / 64;
      if (levels_[depth_].size() < limit) levels_[depth_].resize(limit);
    }
  }

  void insert(uint64_t number) {
    for (int level = 0; level < depth_; ++level, number /= 64) {
      uint64_t& word = levels_[level][number / 64];
      if (std::exchange(word, word | uint64_t{1} << number % 64)) return;
    }
  }

  // The nearest member above or below a number. There must be one.
  template <bool kIsAbove>
  uint64_t next(uint64_t number) const {
    const auto nearest = [](uint64_t word) {
      return kIsAbove ? std::countr_zero(word) : 63 - std::countl_zero(word);
    };
    for (int level = 0;; ++level, number /= 64) {
      const uint64_t beyond =
          kIsAbove ? ~uint64_t{1} << number % 64 : ~(~uint64_t{0} << number % 64);
      const uint64_t word = levels_[level][number / 64] & beyond;
      if (word == 0) continue;
      number = number / 64 * 64 + nearest(word);
      while (level-- > 0) number = number * 64 + nearest(levels_[level][number]);
      return number;
    }
  }

 private:
  void clear(int level, uint64_t place) {
    uint64_t word = std::exchange(levels_[level][place], 0);
    for (; level > 0 && word; word &= word - 1)
      clear(level - 1, place * 64 + std::countr_zero(word));
  }

  std::vector<uint64_t> levels_[6];
  int depth_ = 0;
};

// The median is the greatest target of the lower half.
class RunningMedian {
 public:
  // Targets count from `centre`.
  void reset(const SortedTargets& sorted, double centre) {
    sorted_ = &sorted;
    centre_ = centre;
    members_.reset(sorted.entries.size());
    halves_[kLower] = halves_[kUpper] = {};
  }

  // `target` counts from the centre, and `total` includes `weight`.
  void add(int64_t sample, double target, double weight, double total) {
    Half &lower = halves_[kLower], &upper = halves_[kUpper];
    const uint32_t place = sorted_->places[sample];
    members_.insert(place);
    if (lower.count == 0) top_ = place;
    Half& half = halves_[place > top_];
    half = {half.count + 1, half.weight + weight, half.sum + weight * target};
    while (upper.count > 0 && 2 * lower.weight < total) {
      top_ = members_.next<true>(top_);
      move_top(upper, lower);
    }
    while (lower.count > 1 && 2 * (lower.weight - sorted_->entries[top_].weight) >= total) {
      move_top(lower, upper);
      top_ = members_.next<false>(top_);
    }
  }

  double loss() const {
    const Half &lower = halves_[kLower], &upper = halves_[kUpper];
    return target(top_) * (lower.weight - upper.weight) - lower.sum + upper.sum;
  }
  // As SortedTargets::median().
  double median(double total) const {
    const bool is_even =
        halves_[kUpper].count > 0 && halves_[kLower].weight <= total * (0.5 + kTieTolerance);
    return is_even ? (target(top_) + target(members_.next<true>(top_))) / 2 : target(top_);
  }

 private:
  enum { kLower, kUpper };
  struct Half {
    int64_t count = 0;
    double weight = 0, sum = 0;
  };

  double target(uint64_t place) const { return sorted_->entries[place].target - centre_; }
  void move_top(Half& from, Half& to) {
    const double weight = sorted_->entries[top_].weight, amount = weight * target(top_);
    from = {from.count - 1, from.weight - weight, from.sum - amount};
    to = {to.count + 1, to.weight + weight, to.sum + amount};
  }

  const SortedTargets* sorted_ = nullptr;
  double centre_ = 0;
  BitTree members_;
  Half halves_[2];
  uint64_t top_ = 0;
};

}  // namespace fastml::tree
