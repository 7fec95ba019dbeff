// How a round of queries is divided among the threads. A task is one block of queries against one
// part of the rows.
#pragma once

#include "neighbors/search.h"

namespace fastml::neighbors {

// What a strategy says of its work.
struct Load {
  double cycles_a_query;
  int64_t longest_block;
  // What reading all rows costs a block, for a scan. Then threads may take a part of the rows each.
  double cycles_to_read = 0;
};

struct Schedule {
  Schedule(const Index& index, int64_t queries, Goal goal, Load load, const ThreadPool& pool);

  int workers;
  int64_t parts, part_length, blocks, block_length;
};

}  // namespace fastml::neighbors
