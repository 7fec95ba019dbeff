// One thread's pass over the rows with a block of queries. Rows are taken in chunks that fit the
// cache, and each chunk serves every query before the next is read.
#pragma once

#include <vector>

#include "core/team.h"
#include "neighbors/query.h"

namespace fastml {

struct Method {
  Screen screen;
  bool guesses;  // whether radii are guessed, or only ever proved
};

// Ordered by how much must change in the next attempt.
enum class Outcome : uint8_t { kFound, kGuessTooTight, kScreenTooCoarse };

class Pass {
 public:
  Pass(const Index& index, int64_t k, Method method, int64_t most_queries);
  Pass(const Pass&) = delete;

  void clear() { count_ = 0; }
  void add_query(const MatrixView& queries, int64_t row);
  // A fitted row as a query, which does not find itself.
  void add_fitted_row(int64_t slot, uint32_t row);

  // Searches slots [begin, end); `begin` starts a tile. `all_queries` counts the queries
  // in all blocks, which would share the cost of a wider screen.
  void run(int64_t begin, int64_t end, int64_t all_queries, Team& team, int worker);

  // For the i-th query added.
  Outcome outcome(int64_t i) const { return outcomes_[i]; }
  std::span<const Neighbor> nearest(int64_t i) const { return queries_[i].nearest(); }

 private:
  void search_chunk(int64_t begin, int64_t end);
  void run_screen(Kernels::Screen screen, const Tiles& tiles);
  void give_up_above(double burden);

  const Index& index_;
  int64_t k_;
  Method method_;
  int64_t longest_chunk_;

  Index::Scratch scratch_;
  FloatTiles float_tiles_;
  Buffer<Hit> hits_;
  std::vector<Query> queries_;
  std::vector<Outcome> outcomes_;
  int64_t count_ = 0;
  std::vector<Query*> active_;
};

}  // namespace fastml
