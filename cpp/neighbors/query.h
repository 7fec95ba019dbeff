// One query on its way through the rows: the candidates that passed the screen, the radius that
// the screen works to, and the nearest rows decided so far.
#pragma once

#include <span>
#include <vector>

#include "neighbors/code_probe.h"
#include "neighbors/float_probe.h"
#include "neighbors/top_k.h"

namespace fastml {

// What stands between a query and the exact distance.
enum class Screen { kCodes, kFloats, kNone };

class Query {
 public:
  Query(const Index& index, Index::Scratch& scratch);

  // The caller writes the query here before start().
  double* point() { return point_.data(); }

  // `own_row` is never found, and may be RowOrder::kNone.
  void start(int64_t k, uint32_t own_row, Screen screen);

  Lookup lookup(Hit* hits) const;
  void take(std::span<const Hit> hits);

  // Shrinks the radius to about that of the candidate of this rank (0 is the best). It is only a
  // guess that the k nearest lie within that; is_complete() tells in the end.
  void guess_radius(int64_t rank);

  // Both measure rows exactly, and shrink the radius to the k-th distance.
  void decide_candidates();
  void decide_slots(int64_t begin, int64_t end);

  // How many rows the screen has failed to spare an exact distance.
  int64_t burden() const { return measured_ + candidates_.size(); }

  // Once every row is screened and every candidate decided: whether no row can have been missed.
  bool is_complete() const { return nearest_.kth_distance() <= radius_; }
  std::span<const Neighbor> nearest() const { return nearest_.nearest(); }

 private:
  void set_radius(double radius);
  void measure(std::span<const Hit> hits);
  void offer(double distance, int64_t slot);
  void settle();

  const Index& index_;
  Index::Scratch& scratch_;
  std::vector<double> point_;
  uint32_t own_row_ = RowOrder::kNone;

  Screen screen_ = Screen::kNone;
  CodeProbe code_probe_;
  FloatProbe float_probe_;
  double radius_ = INFINITY;  // no row within it has been dismissed
  int32_t threshold_ = 0;

  std::vector<Hit> candidates_;
  int64_t measured_ = 0;
  TopK nearest_;
};

}  // namespace fastml
