// One thread's pass over the rows with a block of queries. Rows are taken in chunks that fit the
// cache, and each chunk serves every query before the next is read.
#pragma once

#include <vector>

#include "core/team.h"
#include "neighbors/query.h"

namespace fastml {

class Pass {
 public:
  Pass(const Index& index, int64_t k, int64_t most_queries);
  Pass(const Pass&) = delete;

  void clear() { count_ = 0; }
  void add_query(const MatrixView& queries, int64_t row);
  // A fitted row as a query, which does not find itself.
  void add_fitted_row(int64_t slot, uint32_t row);

  // Searches slots [begin, end); `begin` starts a tile.
  void run(int64_t begin, int64_t end, Team& team, int worker);

  // The result for the i-th query added.
  std::span<const Neighbor> nearest(int64_t i) const { return queries_[i].nearest(); }

 private:
  void start_next(uint32_t own_row);
  void sweep(int64_t begin, int64_t end, bool may_guess, Team& team, int worker);
  void search_chunk(int64_t begin, int64_t end, int64_t rank);
  void run_screen(Kernels::Screen screen, const Tiles& tiles, std::span<Query*> queries,
                  int64_t rank);
  double useless_allowance(int64_t slots_seen, int64_t slots) const;

  const Index& index_;
  int64_t k_;
  Screen first_screen_;
  int64_t longest_chunk_;

  Index::Scratch scratch_;
  FloatTiles float_tiles_;
  Buffer<Hit> hits_;
  std::vector<Query> queries_;
  int64_t count_ = 0;
  std::vector<Query*> unfinished_;
  std::vector<Query*> on_screen_[3];  // by Screen
};

}  // namespace fastml
