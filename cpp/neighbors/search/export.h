// Points as the float screen sees them, for another library to search (see Proposals).
#pragma once

#include "core/thread_pool.h"
#include "neighbors/search/query_source.h"

namespace fastml::neighbors {

// Each writes dimensions() floats: for every searched slot, and for every query.
void export_rows(const Index& index, float* floats, ThreadPool& pool);
void export_queries(const Index& index, const QuerySource& queries, float* floats,
                    ThreadPool& pool);

}  // namespace fastml::neighbors
