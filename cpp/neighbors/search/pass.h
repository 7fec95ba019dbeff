// One thread's pass over the rows with a block of queries. Rows are taken in chunks that fit the
// cache, and each chunk serves every query before the next is read.
#pragma once

#include <vector>

#include "core/thread_pool.h"
#include "neighbors/search/query.h"
#include "neighbors/search/query_source.h"

namespace fastml::neighbors {

// Ordered by how much must change in the next attempt.
enum class Outcome : uint8_t { kFound, kGuessTooTight, kScreenTooCoarse };

// Candidates from another library's search over export_rows(), to be reranked exactly.
struct Proposals {
  const int64_t* slots;  // `count` for each query; a negative one is no candidate
  int64_t count;
  // For each query, a float32 total that every other slot reaches. The query is searched in full
  // unless that proves its result; without floors, only if it has too few candidates.
  const double* floors;
};

class Pass {
 public:
  Pass(const Index& index, Goal goal, Method method, int64_t most_queries, ThreadPool& pool,
       int worker);
  Pass(const Pass&) = delete;

  void clear() { count_ = 0; }
  void add(const QuerySource& source, int64_t query);

  // Searches slots [begin, end); `begin` starts a tile. `all_queries` counts the queries
  // in all blocks, which would share the cost of a wider screen.
  void search(int64_t begin, int64_t end, int64_t all_queries);
  // `numbers` are those of the queries added.
  void rerank(const Proposals& proposals, std::span<const int64_t> numbers);

  // For the i-th query added.
  Outcome outcome(int64_t i) const { return outcomes_[i]; }
  std::span<const Neighbor> nearest(int64_t i) const { return queries_[i].nearest(); }

 private:
  void rerank(Query& query, std::span<const int64_t> slots, const double* floor);
  void walk_in_flocks();
  void scan(int64_t begin, int64_t end, int64_t all_queries);
  void rerank_in_step(int64_t begin, int64_t end);
  void finish(Query& query);
  void search_chunk(int64_t begin, int64_t end);

  const Index& index_;
  Goal goal_;
  Method method_;
  ThreadPool& pool_;
  int worker_;
  int64_t longest_chunk_;

  Index::Workspace workspace_;
  FloatTiles float_tiles_;  // packed anew for each chunk, so that a scanned index holds none
  Scratch<int32_t> code_tiles_;
  Scratch<Hit> proposed_;
  Buffer<Hit> hits_;
  std::vector<Query> queries_;
  std::vector<Outcome> outcomes_;
  int64_t count_ = 0;
  std::vector<Query*> active_;
};

}  // namespace fastml::neighbors
