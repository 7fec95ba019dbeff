#include "neighbors/search/screened_query.h"

#include <algorithm>

#include "neighbors/search/select.h"

namespace fastml::neighbors {
namespace {

// Candidates wait for the final radius unless they are this many.
constexpr int64_t kMaxCandidates = 8192;

}  // namespace

ScreenedQuery::ScreenedQuery(const Index& index, Index::Workspace& workspace)
    : index_(index), workspace_(workspace), quantized_(index), floats_(index) {}

void ScreenedQuery::start_on_codes(Query& query, const ReducedQuery& reduced) {
  reads_codes_ = true;
  reduced_ = reduced;
  quantized_.prepare(query.point().coordinates(), reduced, workspace_);
  start(query);
}

void ScreenedQuery::start_on_floats(Query& query) {
  reads_codes_ = false;
  floats_.prepare(query.point().coordinates(), workspace_);
  start(query);
}

void ScreenedQuery::start(Query& query) {
  query_ = &query;
  threshold_radius_ = INFINITY;
  threshold_ = INT32_MIN;
  update_threshold();
  candidates_.clear();
  has_reranked_ = false;
}

void ScreenedQuery::update_threshold() {
  if (!(radius() < threshold_radius_)) return;
  threshold_radius_ = radius();
  threshold_ = reads_codes_ ? quantized_.threshold(radius()) : floats_.threshold(radius());
}

Lookup ScreenedQuery::lookup(Hit* hits) const {
  return {reads_codes_ ? quantized_.words() : floats_.words(), threshold_, hits};
}

void ScreenedQuery::take(std::span<const Hit> hits) {
  // The last tile runs on past the rows to search.
  while (!hits.empty() && hits.back().slot >= index_.order().searched_slots()) {
    hits = hits.first(hits.size() - 1);
  }
  candidates_.insert(candidates_.end(), hits.begin(), hits.end());
  if (reduced_.projection) {
    const std::span<const uint32_t> slots = reduced_.projection->slots();
    for (Hit& hit : std::span(candidates_).last(hits.size())) hit.slot = slots[hit.slot];
  }
  if (pending() > kMaxCandidates + 4 * results().goal().usual_count()) rerank_candidates();
}

void ScreenedQuery::guess_radius(int64_t rank) {
  if (index_.metric().is_sharp()) {
    rank += results().skips_own_row();
    if (has_reranked_) return rerank_candidates();
    if (rank >= pending()) return;
    const Hit hit = index_.kernels().nth_best(candidates_, rank + 1);
    double radius = reads_codes_ ? quantized_.estimate(hit) : -INFINITY;
    // Clipping makes a score too good, so a row's true distance has a say.
    if (!scores_are_exact()) radius = std::max(query_->distance_to(hit), radius);
    results().shrink_to(radius);
  } else {
    // No row is nearer than it is, so the rank among some of them errs on the far side.
    rerank_best(rank + rank / 2 + 4);
    const std::span<const Neighbor> nearest = results().nearest();
    if (rank < std::ssize(nearest)) results().shrink_to(nearest[rank].distance);
  }
  update_threshold();
  keep_between(candidates_, threshold_, INT32_MAX, candidates_);
}

void ScreenedQuery::rerank_candidates() {
  // The best shrink the radius, which spares most of the others.
  for (int64_t count = results().wanted(); !candidates_.empty(); count *= 4) rerank_best(count);
}

void ScreenedQuery::rerank_unsorted() {
  rerank(candidates_);
  candidates_.clear();
}

int64_t ScreenedQuery::rerank_likeliest() {
  rerank_best(results().wanted());
  rerank_best(4 * results().wanted());
  std::reverse(candidates_.begin(), candidates_.end());
  return pending();
}

void ScreenedQuery::rerank_before(int64_t slot) {
  workspace_.hits.clear();
  for (; !candidates_.empty() && candidates_.back().slot < slot; candidates_.pop_back()) {
    if (candidates_.back().score > threshold_) workspace_.hits.push_back(candidates_.back());
  }
  rerank(workspace_.hits);
}

void ScreenedQuery::rerank_best(int64_t count) {
  if (pending() <= count + 2) return rerank_unsorted();
  const int32_t below_best = keep_best(candidates_, count, workspace_.hits, index_.kernels());
  rerank(workspace_.hits);
  keep_between(candidates_, threshold_, below_best, candidates_);
}

void ScreenedQuery::rerank(std::span<const Hit> hits) {
  if (hits.empty()) return;
  has_reranked_ = true;
  if (scores_are_exact()) {
    for (Hit hit : hits) results().offer_slot(quantized_.estimate(hit), hit.slot);
    results().settle();
  } else {
    query_->rerank(hits);
  }
  update_threshold();
}

int64_t ScreenedQuery::burden() const {
  if (scores_are_exact()) return 0;
  return query_->reranked() + pending() - (results().goal().is_by_radius() ? found() : 0);
}

void ScreenedQuery::finish() {
  rerank_candidates();
  query_->finish();
}

void screen_together(std::span<ScreenedQuery* const> queries, Kernels::Screen screen,
                     const Tiles& tiles, int64_t rows, Hit* hits, const Kernels& kernels) {
  const size_t group_size = kernels.lookups_per_screen;
  const auto hits_of = [&](size_t i) { return hits + i * rows; };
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
