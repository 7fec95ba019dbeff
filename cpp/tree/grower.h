// The one grower of ID3, C4.5 and CART trees.
//
// Threads share the columns of large nodes, then take whole subtrees. No choice depends on which
// thread makes it, and nothing recurses on depth.
#pragma once

#include "core/thread_pool.h"
#include "tree/grown.h"
#include "tree/problem.h"

namespace fastml::tree {

// Throws BadValue for an infinity.
GrownTree grow(const Problem& problem, ThreadPool& pool);

}  // namespace fastml::tree
