// The k-nearest-neighbour search: checks a request and divides it among the threads.
#pragma once

#include "core/team.h"
#include "neighbors/index.h"

namespace fastml {

// Where results go: k entries a query, nearest first, ties in row order.
struct Results {
  int64_t k;
  double* distances;
  int64_t* rows;
};

// Throws BadValue.
void search(const Index& index, const MatrixView& queries, const Results& results, Team& team);

// Each fitted row is a query, and does not find itself.
void search_fitted_rows(const Index& index, const Results& results, Team& team);

}  // namespace fastml
