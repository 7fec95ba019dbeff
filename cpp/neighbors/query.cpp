#include "neighbors/query.h"

#include <algorithm>

#include "neighbors/select.h"

namespace fastml {
namespace {

// Candidates wait for the final radius, which dismisses most of them unread, unless they are this
// many.
constexpr int64_t kMostCandidates = 8192;

}  // namespace

Query::Query(const Index& index, Index::Scratch& scratch)
    : index_(index), scratch_(scratch), point_(index.columns()) {}

void Query::start(int64_t k, uint32_t own_row, Screen screen) {
  own_row_ = own_row;
  screen_ = screen;
  if (screen == Screen::kCodes) code_probe_.aim(index_, point(), scratch_);
  if (screen == Screen::kFloats) float_probe_.aim(index_, point());
  radius_ = INFINITY;
  threshold_ = INT32_MIN;
  candidates_.clear();
  measured_ = 0;
  nearest_.reset(k);
}

void Query::set_radius(double radius) {
  if (radius >= radius_) return;
  radius_ = radius;
  if (screen_ == Screen::kCodes) threshold_ = code_probe_.threshold(radius);
  if (screen_ == Screen::kFloats) threshold_ = float_probe_.threshold(radius);
}

Lookup Query::lookup(Hit* hits) const {
  return {screen_ == Screen::kCodes ? code_probe_.words() : float_probe_.words(), threshold_, hits};
}

void Query::take(std::span<const Hit> hits) {
  // The last tile runs on past the rows to search.
  while (!hits.empty() && hits.back().slot >= index_.order().searched_slots()) {
    hits = hits.first(hits.size() - 1);
  }
  candidates_.insert(candidates_.end(), hits.begin(), hits.end());
  if (std::ssize(candidates_) > kMostCandidates + 4 * nearest_.k()) decide_candidates();
}

void Query::guess_radius(int64_t rank) {
  rank += own_row_ != RowOrder::kNone;
  if (measured_ > 0) return decide_candidates();
  if (rank >= std::ssize(candidates_)) return;
  const Hit hit = nth_best(candidates_, rank + 1);
  double radius = screen_ == Screen::kCodes ? code_probe_.estimate(index_.codes(), hit) : 0;
  // Clipping makes a score too good, so a row's true distance has a say.
  if (screen_ != Screen::kCodes || !code_probe_.is_exact()) {
    radius = std::max(radius, index_.distance(point(), hit.slot, scratch_));
  }
  set_radius(radius);
  keep_between(candidates_, threshold_, INT32_MAX, candidates_);
}

void Query::decide_candidates() {
  // The best k shrink the radius, which spares most of the others.
  const int64_t best = nearest_.k() + (own_row_ != RowOrder::kNone);
  if (std::ssize(candidates_) > best) {
    const int32_t below_best = nth_best(candidates_, best).score - 1;
    keep_between(candidates_, below_best, INT32_MAX, scratch_.hits);
    measure(scratch_.hits);
    keep_between(candidates_, threshold_, below_best, candidates_);
  }
  measure(candidates_);
  candidates_.clear();
}

void Query::measure(std::span<const Hit> hits) {
  if (hits.empty()) return;
  if (screen_ == Screen::kCodes && code_probe_.is_exact()) {
    for (Hit hit : hits) offer(code_probe_.estimate(index_.codes(), hit), hit.slot);
  } else {
    const int64_t lookahead = index_.lookahead(), count = hits.size();
    for (int64_t i = -lookahead; i < count; ++i) {
      if (i + lookahead < count) index_.prefetch(hits[i + lookahead].slot);
      if (i >= 0) offer(index_.distance(point(), hits[i].slot, scratch_), hits[i].slot);
    }
  }
  measured_ += hits.size();
  settle();
}

void Query::decide_slots(int64_t begin, int64_t end) {
  for (int64_t slot = begin; slot < end; ++slot) {
    index_.prefetch(std::min(slot + index_.lookahead(), end - 1));
    offer(index_.distance(point(), slot, scratch_), slot);
  }
  settle();
}

void Query::offer(double distance, int64_t slot) {
  if (distance > radius_) return;
  const RowOrder& order = index_.order();
  for (uint32_t row = order.first_row(slot); row != RowOrder::kNone; row = order.next_copy(row)) {
    if (row != own_row_ && !nearest_.offer({distance, row})) break;
  }
}

void Query::settle() {
  nearest_.settle();
  set_radius(nearest_.kth_distance());
}

}  // namespace fastml
