// The limit of a walk through a tree, which follows the total of the wanted-th nearest row down.
// Totals are never negative, so their bits order as they do.
#pragma once

#include "neighbors/kernels/selection.h"

namespace fastml::neighbors::FASTML_TIER {

inline int32_t bits_of(float total) { return std::bit_cast<int32_t>(total); }

// The bits that stand in for a total where there is no row. They lie above infinity's.
inline constexpr int32_t kNoRow = kNoKey;

// A total that `wanted` of these do not exceed, and few more. kNoRow fills up the last vector.
inline float select_total(const int32_t* totals, int64_t count, int64_t wanted) {
  const auto for_each_vector = [=](auto take) {
    for (int64_t i = 0; i < count; i += kLanes) take(load(totals + i));
  };
  return std::bit_cast<float>(bound_of_least(for_each_vector, wanted, 3 + wanted / 64));
}

class WalkLimit {
 public:
  explicit WalkLimit(const Walk& walk)
      : value_(walk.limit),
        margin_(walk.margin),
        floor_(walk.floor),
        wanted_(walk.wanted),
        vectors_(wanted_ <= kMaxSorted ? divide_up(wanted_, kLanes) : 0),
        next_selection_(wanted_) {
    for (Floats& vector : sorted_) vector = INFINITY - Floats{};
  }

  float value() const { return value_; }

  // The first leaf sets a limit before its rows become hits, or else they all would.
  void start_from(const int32_t* totals, int places, int rows, float slack) {
    if (value_ < INFINITY || wanted_ == 0 || rows <= wanted_) return;
    lower_to(select_total(totals, places, wanted_) + slack);
  }

  // Takes a hit's total. It sinks through the sorted totals without a branch.
  void add(float total) {
    Floats before = {};
    for (int v = 0; v < vectors_; ++v) {
      const Floats shifted = shift_in(before, sorted_[v], std::make_index_sequence<kLanes - 1>());
      before = sorted_[v];
      sorted_[v] = lesser(before, greater(shifted, total - Floats{}));
    }
  }

  // Lowers the limit after some add(). `totals` are those of all hits so far, with space for
  // a vector more.
  void tighten(int32_t* totals, int64_t count, bool is_final) {
    if (vectors_ > 0) return lower_to(sorted_[vectors_ - 1][(wanted_ - 1) % kLanes]);
    if (wanted_ == 0 || count < (is_final ? wanted_ : next_selection_)) return;
    store(broadcast(kNoRow), totals + count);
    lower_to(select_total(totals, count, wanted_));
    next_selection_ = count + count / 8;
  }

 private:
  // For more rows than this, selecting now and then costs less than keeping them sorted.
  static constexpr int kMaxSorted = 4 * kLanes;

  template <size_t... kLane>
  static Floats shift_in(Floats before, Floats vector, std::index_sequence<kLane...>) {
    return __builtin_shufflevector(before, vector, kLanes - 1, (kLanes + kLane)...);
  }

  void lower_to(float total) { value_ = lesser(total * margin_ + floor_, value_); }

  Floats sorted_[kMaxSorted / kLanes];
  float value_, margin_, floor_;
  int64_t wanted_;
  int vectors_;
  int64_t next_selection_;
};

}  // namespace fastml::neighbors::FASTML_TIER
