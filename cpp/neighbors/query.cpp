#include "neighbors/query.h"

#include <algorithm>

namespace fastml {
namespace {

constexpr auto kBestFirst = [](Hit a, Hit b) { return a.score > b.score; };

}  // namespace

Query::Query(const Index& index, Index::Scratch& scratch)
    : index_(index), scratch_(scratch), point_(index.columns()) {}

void Query::start(int64_t k, uint32_t own_row, Screen screen) {
  own_row_ = own_row;
  nearest_.reset(k);
  radius_ = INFINITY;
  useless_hits_ = 0;
  use(screen);
}

void Query::use(Screen screen) {
  screen_ = screen;
  if (screen == Screen::kCodes) code_probe_.aim(index_, point(), scratch_);
  if (screen == Screen::kFloats) float_probe_.aim(index_, point());
  update_thresholds();
}

void Query::update_thresholds() {
  if (screen_ == Screen::kCodes) {
    threshold_ = code_probe_.threshold(radius_);
    likely_threshold_ = code_probe_.likely_threshold(radius_);
  } else if (screen_ == Screen::kFloats) {
    threshold_ = likely_threshold_ = float_probe_.threshold(radius_);
  }
}

Lookup Query::lookup(Hit* hits) const {
  return {screen_ == Screen::kCodes ? code_probe_.words() : float_probe_.words(), threshold_, hits};
}

void Query::shrink_radius(int64_t rank) {
  nearest_.settle();
  if (nearest_.distance_at(rank) < radius_) {
    radius_ = nearest_.distance_at(rank);
    update_thresholds();
  }
}

void Query::take(std::span<const Hit> hits) {
  for (Hit hit : hits) {
    if (hit.slot >= index_.order().searched_slots()) break;
    if (hit.score > likely_threshold_) {
      if (std::ssize(likely_) < index_.lookahead()) index_.prefetch(hit.slot);
      likely_.push_back(hit);
    } else {
      doubtful_.push_back(hit);
      ++useless_hits_;
    }
  }
}

void Query::decide_hits(int64_t rank) {
  std::span<Hit> rest = likely_;
  // The best hits shrink the radius, and so spare most of the others.
  if (std::ssize(rest) > 2 * rank) {
    std::nth_element(rest.begin(), rest.begin() + rank, rest.end(), kBestFirst);
    decide(rest.first(rank));
    shrink_radius(rank);
    int64_t still_likely = 0;
    for (Hit hit : rest.subspan(rank)) {
      if (hit.score > likely_threshold_) {
        rest[still_likely++] = hit;
      } else if (hit.score > threshold_) {
        doubtful_.push_back(hit);
      }
    }
    rest = rest.first(still_likely);
  }
  if (!rest.empty()) {
    decide(rest);
    shrink_radius(rank);
  }
  likely_.clear();

  const int64_t most_doubts = 2048 + 4 * nearest_.k();
  if (std::ssize(doubtful_) > most_doubts) {
    drop_settled_doubts();
    if (std::ssize(doubtful_) > most_doubts / 2) decide_doubts();
  }
}

void Query::decide(std::span<const Hit> hits) {
  if (screen_ == Screen::kCodes && code_probe_.is_exact()) {
    for (Hit hit : hits) offer(code_probe_.exact_distance(index_.codes(), hit), hit.slot);
    return;
  }
  const size_t lookahead = index_.lookahead();
  for (size_t i = 0; i < hits.size(); ++i) {
    if (i + lookahead < hits.size()) index_.prefetch(hits[i + lookahead].slot);
    offer(index_.distance(point(), hits[i].slot, scratch_), hits[i].slot);
  }
}

void Query::decide_all(int64_t begin, int64_t end, int64_t rank) {
  for (int64_t slot = begin; slot < end; ++slot) {
    index_.prefetch(std::min(slot + index_.lookahead(), end - 1));
    offer(index_.distance(point(), slot, scratch_), slot);
  }
  shrink_radius(rank);
}

void Query::offer(double distance, int64_t slot) {
  if (distance > radius_) {
    ++useless_hits_;
    return;
  }
  const RowOrder& order = index_.order();
  for (uint32_t row = order.first_row(slot); row != RowOrder::kNone; row = order.next_copy(row)) {
    if (row != own_row_ && !nearest_.offer({distance, row})) break;
  }
}

void Query::drop_settled_doubts() {
  size_t kept = 0;
  for (Hit hit : doubtful_) {
    doubtful_[kept] = hit;
    kept += hit.score > threshold_;
  }
  doubtful_.resize(kept);
}

void Query::decide_doubts() {
  drop_settled_doubts();
  const int64_t first_few = std::min(std::ssize(doubtful_), index_.lookahead());
  for (Hit hit : std::span(doubtful_).first(first_few)) index_.prefetch(hit.slot);
  decide(doubtful_);
  shrink_radius(nearest_.k());
  doubtful_.clear();
}

void Query::review_screen(double allowance) {
  if (screen_ != Screen::kCodes || useless_hits_ <= allowance) return;
  decide_doubts();
  use(Screen::kFloats);
}

bool Query::finish() {
  decide_doubts();
  return nearest_.distance_at(nearest_.k()) <= radius_;
}

}  // namespace fastml
