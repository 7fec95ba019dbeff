// The k nearest rows so far, ordered by (distance, row).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace fastml {

struct Neighbor {
  double distance;
  int64_t row;

  bool operator<(const Neighbor& other) const {
    return distance != other.distance ? distance < other.distance : row < other.row;
  }
};

// Offers gather unsorted, and settle() merges them in, which suits a k of 1 or of a million.
class TopK {
 public:
  void reset(int64_t k) {
    k_ = k;
    nearest_.clear();
  }

  int64_t k() const { return k_; }
  std::span<const Neighbor> nearest() const { return nearest_; }

  // The distance of the nearest row for rank 1, and so on, as of the last settle().
  double distance_at(int64_t rank) const {
    return rank <= std::ssize(nearest_) ? nearest_[rank - 1].distance : INFINITY;
  }

  // False if k nearer rows are known.
  bool offer(Neighbor candidate) {
    if (std::ssize(nearest_) == k_ && nearest_.back() < candidate) return false;
    offers_.push_back(candidate);
    if (std::ssize(offers_) > 2 * k_) settle();
    return true;
  }

  void settle() {
    std::sort(offers_.begin(), offers_.end());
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

}  // namespace fastml
