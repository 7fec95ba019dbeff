// Points as the float screen sees them, for another library to search (see Proposals).
#pragma once

#include "core/team.h"
#include "neighbors/query_source.h"

namespace fastml {

// Each writes dimensions() floats: for every searched slot, and for every query.
void export_rows(const Index& index, float* floats, Team& team);
void export_queries(const Index& index, const QuerySource& queries, float* floats, Team& team);

}  // namespace fastml
