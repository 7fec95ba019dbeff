// One query on its way through the rows: its nearest so far, and what it does with a screen's hits.
#pragma once

#include <span>
#include <vector>

#include "neighbors/code_probe.h"
#include "neighbors/float_probe.h"
#include "neighbors/top_k.h"

namespace fastml {

// What a query puts between itself and the exact distance. It only ever moves down this list.
enum class Screen { kCodes, kFloats, kNone };

class Query {
 public:
  Query(const Index& index, Index::Scratch& scratch);

  // The caller writes the query here before start().
  double* point() { return point_.data(); }

  // `own_row` is never found, and may be RowOrder::kNone.
  void start(int64_t k, uint32_t own_row, Screen screen);

  Screen screen() const { return screen_; }
  Lookup lookup(Hit* hits) const;

  // Keeps hits for decide_hits(), and starts to fetch the rows that it will read.
  void take(std::span<const Hit> hits);

  // Both then shrink the radius to the distance at `rank`. A rank below k is a guess that the k
  // nearest will prove to lie within it.
  void decide_hits(int64_t rank);
  void decide_all(int64_t begin, int64_t end, int64_t rank);

  // Moves to the float screen if the codes have passed more useless rows than `allowance`.
  void review_screen(double allowance);

  // False if a guess was too tight, so that rows may have been missed: restart() and search again.
  bool finish();
  void restart() { start(nearest_.k(), own_row_, screen_); }

  std::span<const Neighbor> nearest() const { return nearest_.nearest(); }

 private:
  void use(Screen screen);
  void decide(std::span<const Hit> hits);
  void shrink_radius(int64_t rank);
  void offer(double distance, int64_t slot);
  void update_thresholds();
  void drop_settled_doubts();
  void decide_doubts();

  const Index& index_;
  Index::Scratch& scratch_;
  std::vector<double> point_;
  uint32_t own_row_ = RowOrder::kNone;
  TopK nearest_;
  double radius_ = INFINITY;  // no row within it has been dismissed

  Screen screen_ = Screen::kNone;
  CodeProbe code_probe_;
  FloatProbe float_probe_;
  int32_t threshold_ = 0, likely_threshold_ = 0;

  // Likely hits are decided soon, to shrink the radius. Doubtful ones, which pass only thanks to
  // the bound's slack, wait: the final radius dismisses most of them unread.
  std::vector<Hit> likely_, doubtful_;
  int64_t useless_hits_ = 0;
};

}  // namespace fastml
