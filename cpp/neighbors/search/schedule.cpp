#include "neighbors/search/schedule.h"

#include <algorithm>

namespace fastml::neighbors {
namespace {

// The most that a block's queries and their results may hold.
constexpr int64_t kBlockBytes = 32 << 20;

}  // namespace

Schedule::Schedule(const Index& index, int64_t queries, Goal goal, Load load,
                   const ThreadPool& pool)
    : workers(pool.workers_for(load.cycles_to_read + queries * load.cycles_a_query)) {
  const int64_t k = goal.usual_count(), slots = index.order().searched_slots();
  const int64_t longest =
      std::clamp<int64_t>(kBlockBytes / (16 * index.columns() + 64 * k), 1, load.longest_block);

  // With few queries, reading the rows is the cost, so the threads share that.
  const bool shares_rows =
      load.cycles_to_read > 0 && 8 * queries < longest * workers && slots > 1000 * k;
  part_length = round_up(divide_up(slots, shares_rows ? workers : 1), index.tile_rows());
  parts = divide_up(slots, part_length);

  // Blocks of one length, as many for each thread.
  blocks = round_up(divide_up(queries, longest), shares_rows ? 1 : workers);
  block_length = divide_up(queries, blocks);
  blocks = divide_up(queries, block_length);
}

}  // namespace fastml::neighbors
