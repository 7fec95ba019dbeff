// How a round of queries is divided among the threads. A task is one block of queries against one
// part of the rows.
#pragma once

#include "neighbors/search/pass.h"

namespace fastml::neighbors {

struct Plan {
  Plan(const Index& index, int64_t queries, Goal goal, const Method& method,
       const ThreadPool& pool);

  int workers;
  int64_t parts, part_length, blocks, block_length;
};

}  // namespace fastml::neighbors
