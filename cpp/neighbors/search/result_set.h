// The rows that one query has found so far, ordered by (distance, row), and the radius within which
// it still seeks more. Every strategy reads that radius, and fills the same set.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "neighbors/search.h"

namespace fastml::neighbors {

// Offers gather unsorted, and settle() merges them in, which suits a k of 1 or of a million.
class ResultSet {
 public:
  explicit ResultSet(const RowOrder& order) : order_(order) {}

  // `own_row` is never found, and may be RowOrder::kNone.
  void reset(Goal goal, uint32_t own_row) {
    goal_ = goal;
    own_row_ = own_row;
    nearest_.reserve(std::min<int64_t>(goal.k, 64) + 8);
    offers_.reserve(std::min<int64_t>(goal.k, 64) + 8);
    restart_within(goal.radius);
  }

  // Forgets the rows found, for another search within a radius that is known to hold the nearest.
  void restart_within(double radius) {
    radius_ = radius;
    nearest_.clear();
    offers_.clear();
  }

  Goal goal() const { return goal_; }
  bool skips_own_row() const { return own_row_ != RowOrder::kNone; }
  // How many slots the nearest may take, the query's own included.
  int64_t wanted() const { return goal_.k + skips_own_row(); }
  int64_t size() const { return nearest_.size() + offers_.size(); }
  // As of the last settle().
  std::span<const Neighbor> nearest() const { return nearest_; }

  // No row within it has been dismissed.
  double radius() const { return radius_; }
  // This may be a guess: finish() tells whether it held.
  void shrink_to(double radius) { radius_ = std::min(radius_, radius); }

  // Offers every row of a slot.
  void offer_slot(double distance, int64_t slot) {
    uint32_t row = order_.first_row(slot);
    while (row != RowOrder::kNone && offer({distance, row})) row = order_.next_copy(row);
  }

  // False if no later row at this distance can be wanted.
  bool offer(Neighbor candidate) {
    if (candidate.distance > radius_ || (is_full() && nearest_.back() < candidate)) return false;
    if (candidate.row != own_row_) offers_.push_back(candidate);
    if (std::ssize(offers_) > 2 * goal_.k) merge_offers();
    return true;
  }

  // Shrinks the radius to the k-th distance. A fixed radius needs no order before the end.
  void settle() {
    if (!goal_.is_by_radius()) merge_offers();
  }

  // Once every row is screened: says whether none can have been missed.
  bool finish() {
    merge_offers();
    return goal_.is_by_radius() || (is_full() ? nearest_.back().distance : INFINITY) <= radius_;
  }

 private:
  bool is_full() const { return std::ssize(nearest_) == goal_.k; }

  void merge_offers() {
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
    if (std::ssize(nearest_) > goal_.k) nearest_.resize(goal_.k);
    if (is_full()) shrink_to(nearest_.back().distance);
    offers_.clear();
  }

  const RowOrder& order_;
  Goal goal_;
  uint32_t own_row_ = RowOrder::kNone;
  double radius_ = INFINITY;
  std::vector<Neighbor> nearest_, offers_;
};

}  // namespace fastml::neighbors
