// The k nearest rows so far, ordered by (distance, row).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "neighbors/search/neighbor.h"

namespace fastml::neighbors {

// Offers gather unsorted, and settle() merges them in, which suits a k of 1 or of a million.
class TopK {
 public:
  void reset(int64_t k) {
    k_ = k;
    nearest_.clear();
    offers_.clear();
    nearest_.reserve(std::min<int64_t>(k, 64) + 8);
    offers_.reserve(std::min<int64_t>(k, 64) + 8);
  }

  int64_t k() const { return k_; }
  std::span<const Neighbor> nearest() const { return nearest_; }

  int64_t size() const { return nearest_.size() + offers_.size(); }

  // As of the last settle().
  double kth_distance() const {
    return std::ssize(nearest_) == k_ ? nearest_.back().distance : INFINITY;
  }

  // False if k nearer rows are known.
  bool offer(Neighbor candidate) {
    if (std::ssize(nearest_) == k_ && nearest_.back() < candidate) return false;
    offers_.push_back(candidate);
    if (std::ssize(offers_) > 2 * k_) settle();
    return true;
  }

  void settle() {
    if (offers_.empty()) return;
    sort_neighbors(offers_);
    if (nearest_.empty()) nearest_.swap(offers_);
    int64_t kept = nearest_.size();
    nearest_.resize(kept + offers_.size());
    for (int64_t offered = offers_.size(); offered > 0; --offered) {
      const Neighbor offer = offers_[offered - 1];
      for (; kept > 0 && offer < nearest_[kept - 1]; --kept) {
        nearest_[kept + offered - 1] = nearest_[kept - 1];
      }
      nearest_[kept + offered - 1] = offer;
    }
    if (std::ssize(nearest_) > k_) nearest_.resize(k_);
    offers_.clear();
  }

 private:
  int64_t k_ = 0;
  std::vector<Neighbor> nearest_, offers_;
};

}  // namespace fastml::neighbors
