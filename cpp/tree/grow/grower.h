// The one grower of ID3, C4.5 and CART trees, and of a forest's.
//
// Large nodes are taken a level at a time, with a task for each node and column. Then threads take
// whole subtrees. No choice depends on which thread makes it, and nothing recurses on depth.
#pragma once

#include "core/thread_pool.h"
#include "tree/grow/grown_tree.h"
#include "tree/problem.h"

namespace fastml::tree {

FlatTree grow(const Problem& problem, ThreadPool& pool);

}  // namespace fastml::tree
