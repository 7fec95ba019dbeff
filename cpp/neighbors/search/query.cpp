#include "neighbors/search/query.h"

#include <algorithm>

#include "neighbors/search/select.h"

namespace fastml::neighbors {
namespace {

// Candidates wait for the final radius, which dismisses most of them unread, unless they are this
// many.
constexpr int64_t kMaxCandidates = 8192;

}  // namespace

Query::Query(const Index& index, Index::Workspace& workspace)
    : index_(index),
      workspace_(workspace),
      point_(index.metric(), index.kernels()),
      quantized_(index),
      float_query_(index),
      byte_query_(index) {}

void Query::start(Goal goal, uint32_t own_row, Screen screen, const ReducedQuery& reduced) {
  goal_ = goal;
  own_row_ = own_row;
  reduced_ = reduced;
  if (index_.has_byte_rows()) point_.try_as_bytes(workspace_.codes.data());
  byte_query_.prepare(point_);
  is_indifferent_ = index_.metric().is_indifferent(point_.values());
  screen_ = is_indifferent_ ? Screen::kNone : screen;
  is_sharp_ = index_.metric().is_sharp();
  if (screen_ == Screen::kCodes) {
    quantized_.prepare(point_.coordinates(), reduced, workspace_);
  } else if (screen_ != Screen::kNone) {
    float_query_.prepare(point_.coordinates(), workspace_);
  }
  radius_ = INFINITY;
  threshold_ = INT32_MIN;
  set_radius(goal.radius);
  candidates_.clear();
  reranked_ = 0;
  nearest_.reset(goal.k);
}

void Query::take_first_rows() {
  const double distance = distance_to({0, 0});
  for (uint32_t row = 0; row < index_.rows() && nearest_.size() < goal_.k && distance <= radius_;
       ++row) {
    if (row != own_row_ && !index_.order().is_left_out(row)) nearest_.offer({distance, row});
  }
}

void Query::set_radius(double radius) {
  if (!(radius < radius_)) return;
  radius_ = radius;
  if (screen_ == Screen::kCodes) threshold_ = quantized_.threshold(radius);
  if (screen_ == Screen::kFloats || screen_ == Screen::kTree)
    threshold_ = float_query_.threshold(radius);
}

Lookup Query::lookup(Hit* hits) const {
  return {screen_ == Screen::kCodes ? quantized_.words() : float_query_.words(), threshold_, hits};
}

void Query::take(std::span<const Hit> hits) {
  // The last tile runs on past the rows to search.
  while (!hits.empty() && hits.back().slot >= index_.order().searched_slots()) {
    hits = hits.first(hits.size() - 1);
  }
  candidates_.insert(candidates_.end(), hits.begin(), hits.end());
  if (reduced_.projection) {
    const std::span<const uint32_t> slots = reduced_.projection->boxes().order();
    for (Hit& hit : std::span(candidates_).last(hits.size())) hit.slot = slots[hit.slot];
  }
  if (std::ssize(candidates_) > kMaxCandidates + 4 * goal_.usual_count()) rerank_candidates();
}

void Query::guess_radius(int64_t rank) {
  if (!is_sharp_) {
    // No row is nearer than it is, so the rank among some of them errs on the far side.
    rerank_best(rank + rank / 2 + 4);
    if (rank < std::ssize(nearest())) set_radius(nearest()[rank].distance);
    return keep_between(candidates_, threshold_, INT32_MAX, candidates_);
  }
  rank += own_row_ != RowOrder::kNone;
  if (reranked_ > 0) return rerank_candidates();
  if (rank >= std::ssize(candidates_)) return;
  const Hit hit = nth_best(candidates_, rank + 1);
  double radius = screen_ == Screen::kCodes ? quantized_.estimate(hit) : -INFINITY;
  // Clipping makes a score too good, so a row's true distance has a say.
  if (!is_exact()) radius = std::max(distance_to(hit), radius);
  set_radius(radius);
  keep_between(candidates_, threshold_, INT32_MAX, candidates_);
}

bool Query::tighten(bool guesses) {
  const int64_t count = candidates_.size();
  if (guesses && is_sharp_ && reranked_ == 0) {
    if (count < wanted() + (radius_ < INFINITY ? 1 + wanted() / 2 : 0)) return false;
    set_radius(float_query_.estimate(nth_best(candidates_, wanted()).score));
    keep_between(candidates_, threshold_, INT32_MAX, candidates_);
    // Where float32 cannot tell the candidates apart, only their distances can.
    if (std::ssize(candidates_) < 2 * wanted() + 8) return true;
  } else if (count < (radius_ < INFINITY ? 1 + wanted() / 4 : 1) || goal_.is_by_radius()) {
    return false;
  }
  rerank_candidates();
  return true;
}

void Query::rerank_candidates() {
  // The best shrink the radius, which spares most of the others.
  for (int64_t count = wanted(); !candidates_.empty(); count *= 4) rerank_best(count);
}

void Query::rerank_unsorted() {
  rerank(candidates_);
  candidates_.clear();
}

int64_t Query::rerank_likeliest() {
  rerank_best(wanted());
  rerank_best(4 * wanted());
  std::reverse(candidates_.begin(), candidates_.end());
  return candidates_.size();
}

void Query::rerank_before(int64_t slot) {
  workspace_.hits.clear();
  for (; !candidates_.empty() && candidates_.back().slot < slot; candidates_.pop_back()) {
    if (candidates_.back().score > threshold_) workspace_.hits.push_back(candidates_.back());
  }
  rerank(workspace_.hits);
}

void Query::rerank_best(int64_t count) {
  if (std::ssize(candidates_) <= count + 2) return rerank_unsorted();
  const int32_t below_best = keep_best(candidates_, count, workspace_.hits);
  rerank(workspace_.hits);
  keep_between(candidates_, threshold_, below_best, candidates_);
}

double Query::distance_to(Hit hit) const {
  double distance;
  index_.exact_distances(point_, {&hit, 1}, &distance, workspace_);
  return distance;
}

void Query::rerank(std::span<const Hit> hits) {
  if (hits.empty()) return;
  reranked_ += hits.size();
  if (is_exact()) {
    for (Hit hit : hits) offer(quantized_.estimate(hit), hit.slot);
    return settle();
  }
  // One group is fetched while the one before it is measured.
  const size_t size = std::min(index_.lookahead(), Index::kMaxExactAtOnce);
  const auto fetch_group = [&] {
    for (Hit hit : hits.first(std::min(size, hits.size()))) index_.prefetch(hit.slot);
  };
  for (fetch_group(); !hits.empty();) {
    const std::span<const Hit> group = hits.first(std::min(size, hits.size()));
    hits = hits.subspan(group.size());
    fetch_group();
    double distances[Index::kMaxExactAtOnce];
    byte_query_.serves() ? byte_query_.exact_distances(group, distances)
                         : index_.exact_distances(point_, group, distances, workspace_);
    for (size_t i = 0; i < group.size(); ++i) offer(distances[i], group[i].slot);
  }
  settle();
}

int64_t Query::burden() const {
  if (is_exact()) return 0;
  return reranked_ + candidates_.size() - (goal_.is_by_radius() ? nearest_.size() : 0);
}

bool Query::finish() {
  rerank_candidates();
  nearest_.settle();
  return goal_.is_by_radius() || nearest_.kth_distance() <= radius_;
}

inline void Query::offer(double distance, int64_t slot) {
  if (distance > radius_) return;
  const RowOrder& order = index_.order();
  for (uint32_t row = order.first_row(slot); row != RowOrder::kNone; row = order.next_copy(row)) {
    if (row != own_row_ && !nearest_.offer({distance, row})) break;
  }
}

void Query::settle() {
  // A fixed radius has no use for the order before the end.
  if (goal_.is_by_radius()) return;
  nearest_.settle();
  set_radius(nearest_.kth_distance());
}

void screen_together(std::span<Query* const> queries, Kernels::Screen screen, const Tiles& tiles,
                     int64_t rows, Hit* scratch, const Kernels& kernels) {
  const size_t group_size = kernels.lookups_per_screen;
  const auto hits_of = [&](size_t i) { return scratch + i * rows; };
  for (size_t first = 0; first < queries.size(); first += group_size) {
    const auto group = queries.subspan(first, std::min(group_size, queries.size() - first));
    Lookup lookups[kMaxLookups];
    for (size_t i = 0; i < group.size(); ++i) lookups[i] = group[i]->lookup(hits_of(i));
    screen(tiles, lookups, group.size());
    for (size_t i = 0; i < group.size(); ++i) {
      if (lookups[i].hits != hits_of(i)) group[i]->take({hits_of(i), lookups[i].hits});
    }
  }
}

}  // namespace fastml::neighbors
