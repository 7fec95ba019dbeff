#include "neighbors/search/query.h"

#include <algorithm>

namespace fastml::neighbors {

namespace {

constexpr size_t kMaxSlotsFetched = 32;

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
  results_.reset(goal.of_query(number), source.own_row(number));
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
  if (!ByteQuery::serves(index_)) return rerank_all(hits);
  reranked_ += hits.size();
  take_second_look(hits);
  results_.settle();
}

void Query::rerank_all(std::span<const Hit> hits) {
  reranked_ += hits.size();
  measure_exactly(hits);
  results_.settle();
}

void Query::measure_exactly(std::span<const Hit> hits) {
  exact_distances_ += hits.size();
  for (Hit hit : hits.first(std::min(hits.size(), kMaxSlotsFetched)))
    index_.order().prefetch(hit.slot);
  // Each group is fetched while the one before it is measured.
  const size_t size = std::min(index_.lookahead(), Index::kMaxExactAtOnce);
  const auto fetch_group = [&] {
    for (Hit hit : hits.first(std::min(size, hits.size()))) index_.prefetch(hit.slot);
  };
  for (fetch_group(); !hits.empty();) {
    const std::span<const Hit> group = hits.first(std::min(size, hits.size()));
    hits = hits.subspan(group.size());
    fetch_group();
    double distances[Index::kMaxExactAtOnce];
    index_.exact_distances(point_, group, distances, workspace_);
    for (size_t i = 0; i < group.size(); ++i) results_.offer_slot(distances[i], group[i].slot);
  }
}

void Query::take_second_look(std::span<const Hit> hits) {
  std::vector<Hit>& passed = workspace_.second_look;
  passed.clear();
  const double limit = byte_query_.limit(results_.radius());
  for (Hit hit : hits.first(std::min<size_t>(hits.size(), kProductRows))) {
    index_.codes().plain_rows().prefetch_row(hit.slot);
  }
  while (!hits.empty()) {
    const size_t count = std::min(hits.size(), ByteQuery::kMaxAtOnce);
    double totals[ByteQuery::kMaxAtOnce];
    byte_query_.find_totals(hits, count, totals);
    for (size_t i = 0; i < count; ++i) {
      if (totals[i] > limit) continue;
      if (byte_query_.is_exact()) {
        results_.offer_slot(byte_query_.distance_of(totals[i]), hits[i].slot);
      } else {
        passed.push_back({hits[i].slot, -static_cast<int32_t>(totals[i])});
      }
    }
    hits = hits.subspan(count);
  }
  // The best shrink the radius, which dismisses most of the others.
  std::ranges::sort(passed, std::greater(), &Hit::score);
  for (hits = passed; !hits.empty() && -hits[0].score <= byte_query_.limit(results_.radius());) {
    const size_t count = std::min<size_t>(hits.size(), 4 + results_.size() / 8);
    measure_exactly(hits.first(count));
    results_.settle();
    hits = hits.subspan(count);
  }
}

}  // namespace fastml::neighbors
