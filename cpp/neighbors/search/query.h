// One query, whatever the strategy: its point, its results, and the reranking that fills them.
#pragma once

#include <span>

#include "neighbors/quantize/byte_query.h"
#include "neighbors/search/query_source.h"
#include "neighbors/search/result_set.h"

namespace fastml::neighbors {

// Ordered by how much must change in the next attempt.
enum class Outcome : uint8_t { kFound, kGuessTooTight, kScreenTooCoarse };

class Query {
 public:
  Query(const Index& index, Index::Workspace& workspace);

  // Throws BadValue.
  void start(const QuerySource& source, int64_t number, Goal goal);

  int64_t number() const { return number_; }
  const Point& point() const { return point_; }
  ResultSet& results() { return results_; }
  const ResultSet& results() const { return results_; }

  // Whether all rows are equally far. Then take_first_rows() answers, with no strategy.
  bool is_indifferent() const { return index_.metric().is_indifferent(point_.values()); }
  void take_first_rows();

  double distance_to(Hit hit) const;
  // Offers the hits' rows to the results, at their exact distances. Where the index allows a second
  // look, rerank() first dismisses most of them by that.
  void rerank(std::span<const Hit> hits);
  void rerank_all(std::span<const Hit> hits);
  int64_t reranked() const { return reranked_; }
  // Of those, the hits that no second look dismissed.
  int64_t exact_distances() const { return exact_distances_; }

  // A strategy calls this once it has screened every row. A query that it leaves unfinished goes on
  // to a finer screen.
  void finish() { outcome_ = results_.finish() ? Outcome::kFound : Outcome::kGuessTooTight; }
  Outcome outcome() const { return outcome_; }

 private:
  void measure_exactly(std::span<const Hit> hits);
  void take_second_look(std::span<const Hit> hits);

  const Index& index_;
  Index::Workspace& workspace_;
  int64_t number_ = 0;
  Point point_;
  ByteQuery byte_query_;
  ResultSet results_;
  int64_t reranked_ = 0, exact_distances_ = 0;
  Outcome outcome_ = Outcome::kScreenTooCoarse;
};

}  // namespace fastml::neighbors
