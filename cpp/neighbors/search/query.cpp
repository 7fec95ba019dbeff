#include "neighbors/search/query.h"

#include <algorithm>

namespace fastml::neighbors {

Query::Query(const Index& index, Index::Workspace& workspace)
    : index_(index),
      workspace_(workspace),
      point_(index.metric(), index.kernels()),
      byte_query_(index),
      results_(index.order()) {}

void Query::start(const QuerySource& source, int64_t number, Goal goal) {
  number_ = number;
  source.read(number, point_, workspace_);
  if (index_.has_byte_rows()) {
    point_.try_as_bytes(workspace_.codes.data());
    byte_query_.prepare(point_);
  }
  results_.reset(goal, source.own_row(number));
  exact_distances_ = 0;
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
  exact_distances_ += hits.size();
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
    for (size_t i = 0; i < group.size(); ++i) results_.offer_slot(distances[i], group[i].slot);
  }
  results_.settle();
}

}  // namespace fastml::neighbors
