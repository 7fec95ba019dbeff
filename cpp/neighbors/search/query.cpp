#include "neighbors/search/query.h"

#include <algorithm>

namespace fastml::neighbors {

namespace {

constexpr size_t kMaxSlotsFetched = 32;

// Calls `measure` on groups of the hits. Each group is fetched while the one before it is measured.
void in_groups(std::span<const Hit> hits, size_t size, auto fetch, auto measure) {
  const auto fetch_group = [&] {
    for (Hit hit : hits.first(std::min(size, hits.size()))) fetch(hit.slot);
  };
  for (fetch_group(); !hits.empty();) {
    const std::span<const Hit> group = hits.first(std::min(size, hits.size()));
    hits = hits.subspan(group.size());
    fetch_group();
    measure(group);
  }
}

}  // namespace

Query::Query(const Index& index, Index::Workspace& workspace)
    : index_(index),
      workspace_(workspace),
      point_(index.metric(), index.kernels()),
      byte_query_(index),
      results_(index.order()) {}

void Query::start(const QuerySource& source, int64_t number, Goal goal) {
  number_ = number;
  source.read(number, point_, workspace_);
  if (index_.has_byte_rows()) point_.try_as_bytes(workspace_.codes.data());
  if (ByteQuery::serves(index_)) byte_query_.prepare(point_.coordinates(), workspace_);
  results_.reset(goal, source.own_row(number));
  reranked_ = exact_distances_ = 0;
  outcome_ = Outcome::kScreenTooCoarse;
}

void Query::take_first_rows() {
  const double distance = distance_to({0, 0});
  for (int64_t row = 0; row < index_.rows(); ++row) {
    if (!index_.order().is_left_out(row) && !results_.offer({distance, row})) break;
  }
}

double Query::distance_to(Hit hit) const {
  double distance;
  index_.exact_distances(point_, {&hit, 1}, &distance, workspace_);
  return distance;
}

void Query::rerank(std::span<const Hit> hits) {
  reranked_ += hits.size();
  ByteQuery::serves(index_) ? measure_codes(hits) : measure_exactly(hits);
  results_.settle();
}

void Query::measure_exactly(std::span<const Hit> hits) {
  exact_distances_ += hits.size();
  for (Hit hit : hits.first(std::min(hits.size(), kMaxSlotsFetched)))
    index_.order().prefetch(hit.slot);
  const auto fetch = [&](int64_t slot) { index_.prefetch(slot); };
  in_groups(hits, std::min(index_.lookahead(), Index::kMaxExactAtOnce), fetch, [&](auto group) {
    double distances[Index::kMaxExactAtOnce];
    index_.exact_distances(point_, group, distances, workspace_);
    for (size_t i = 0; i < group.size(); ++i) results_.offer_slot(distances[i], group[i].slot);
  });
}

void Query::measure_codes(std::span<const Hit> hits) {
  constexpr size_t kGroup = 8;
  std::vector<Hit>& passed = workspace_.second_look;
  passed.clear();
  const double limit = byte_query_.limit(results_.radius());
  const auto fetch = [&](int64_t slot) { index_.codes().prefetch_plain_row(slot); };
  in_groups(hits, kGroup, fetch, [&](auto group) {
    double totals[kGroup];
    byte_query_.find_totals(group, totals);
    for (size_t i = 0; i < group.size(); ++i) {
      if (totals[i] > limit) continue;
      if (byte_query_.is_exact()) {
        results_.offer_slot(byte_query_.distance_of(totals[i]), group[i].slot);
      } else {
        passed.push_back({group[i].slot, -static_cast<int32_t>(totals[i])});
      }
    }
  });
  // The best shrink the radius, which dismisses most of the others.
  std::ranges::sort(passed, std::greater(), &Hit::score);
  for (std::span<const Hit> left = passed; !left.empty();) {
    if (-left[0].score > byte_query_.limit(results_.radius())) break;
    const size_t count = std::min<size_t>(left.size(), kGroup / 2 + results_.size() / 8);
    measure_exactly(left.first(count));
    results_.settle();
    left = left.subspan(count);
  }
}

}  // namespace fastml::neighbors
