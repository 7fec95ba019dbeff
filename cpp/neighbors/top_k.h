// The k nearest rows so far, ordered by (distance, row).
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace fastml {

struct Neighbor {
  double distance;  // not negative
  int64_t row;

  bool operator<(const Neighbor& other) const {
    // The bits of a distance order as it does, and a borrow from the rows breaks a tie.
    return std::bit_cast<int64_t>(distance) <
           std::bit_cast<int64_t>(other.distance) + (row < other.row);
  }
};

// Offers gather unsorted, and settle() merges them in, which suits a k of 1 or of a million.
class TopK {
 public:
  void reset(int64_t k) {
    k_ = k;
    nearest_.clear();
    offers_.clear();
    nearest_.reserve(k + 8);
    offers_.reserve(k + 8);
  }

  int64_t k() const { return k_; }
  std::span<const Neighbor> nearest() const { return nearest_; }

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
    sort_offers();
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
  // A few are put in place by counting, which has no branch to mispredict.
  void sort_offers() {
    constexpr size_t kFew = 16;
    if (offers_.size() < 2 || offers_.size() > kFew)
      return std::sort(offers_.begin(), offers_.end());
    Neighbor unsorted[kFew];
    const auto all = std::span(unsorted, std::copy(offers_.begin(), offers_.end(), unsorted));
    for (Neighbor offer : all) {
      size_t place = 0;
      for (Neighbor other : all) place += other < offer;
      offers_[place] = offer;
    }
  }

  int64_t k_ = 0;
  std::vector<Neighbor> nearest_, offers_;
};

}  // namespace fastml
