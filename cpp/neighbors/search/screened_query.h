// A query in a scan: the threshold that its radius sets on scores, and the candidates that have
// passed. They wait to be reranked, since a smaller radius later dismisses most of them unread.
#pragma once

#include <span>
#include <vector>

#include "neighbors/quantize/float_query.h"
#include "neighbors/quantize/quantized_query.h"
#include "neighbors/search/query.h"

namespace fastml::neighbors {

class ScreenedQuery {
 public:
  ScreenedQuery(const Index& index, Index::Workspace& workspace);

  // For a projection's codes if the query was reduced, and otherwise for the index's.
  void start_on_codes(Query& query, const ReducedQuery& reduced = {});
  void start_on_floats(Query& query);

  const ReducedQuery& reduced() const { return reduced_; }
  double radius() const { return results().radius(); }

  Lookup lookup(Hit* hits) const;
  void take(std::span<const Hit> hits);

  // Shrinks the radius to about that of the candidate of this rank (0 is the best). It is only a
  // guess that the k nearest lie within that.
  void guess_radius(int64_t rank);

  // These shrink the radius to the k-th distance. The first takes the best candidates first.
  void rerank_candidates();
  void rerank_unsorted();

  // After a scan: reranks the best few candidates, and returns how many are left. Those may then be
  // reranked a stretch of slots at a time.
  int64_t rerank_likeliest();
  void rerank_before(int64_t slot);

  int64_t found() const { return results().size(); }
  int64_t pending() const { return candidates_.size(); }
  // How many exact distances the screen has failed to spare.
  int64_t burden() const;

  // Once every row is screened.
  void finish();

 private:
  ResultSet& results() const { return query_->results(); }
  bool scores_are_exact() const { return reads_codes_ && quantized_.is_exact(); }
  void start(Query& query);
  void update_threshold();
  void rerank(std::span<const Hit> hits);
  void rerank_best(int64_t count);

  const Index& index_;
  Index::Workspace& workspace_;
  Query* query_ = nullptr;
  bool reads_codes_ = false;
  ReducedQuery reduced_;
  QuantizedQuery quantized_;
  FloatQuery floats_;

  double threshold_radius_ = INFINITY;  // for which the threshold was set
  int32_t threshold_ = 0;
  std::vector<Hit> candidates_;
  bool has_reranked_ = false;
};

// `hits` has space for `rows`, for kMaxLookups queries or as many as there are.
void screen_together(std::span<ScreenedQuery* const> queries, Kernels::Screen screen,
                     const Tiles& tiles, int64_t rows, Hit* hits, const Kernels& kernels);

}  // namespace fastml::neighbors
