// A block of queries' way through a projection's codes. Each reads its nearest boxes first, which
// give it a radius, and then only the boxes within that. A box serves all its queries at once.
#pragma once

#include <vector>

#include "core/thread_pool.h"
#include "neighbors/search/query.h"

namespace fastml::neighbors {

class BoxScan {
 public:
  // `hits` has room for a box for each of kMaxLookups.
  BoxScan(const Index& index, const Projection& projection, Hit* hits, ThreadPool& pool,
          int worker);

  // Drops the queries that the projection serves badly.
  void search(std::vector<Query*>& queries, Goal goal);

 private:
  static constexpr int kStages = 3;

  // Such a query is left alone, so it stays so.
  bool is_dropped(const Query& query) const { return query.burden() > most_burden_; }
  void plan(std::span<Query* const> queries, int64_t nearest_boxes);
  // Candidates wait for the end of the stage unless each query `has_radius` that is about right.
  void read_boxes(std::span<Query* const> queries, int stage, bool has_radius);

  const Index& index_;
  const Projection& projection_;
  const Boxes& boxes_;
  Hit* hits_;
  ThreadPool& pool_;
  int worker_;
  double most_burden_;

  std::vector<float> gaps_;  // by box, then by query
  // By query: a stage reads the boxes whose gaps lie above its own floor, and up to the next one's.
  std::array<std::vector<float>, kStages + 1> floors_;
  Scratch<int32_t> scratch_;
};

}  // namespace fastml::neighbors
