// The search: checks a request and divides it among the threads.
#pragma once

#include <functional>
#include <optional>

#include "core/thread_pool.h"
#include "neighbors/search/pass.h"

namespace fastml::neighbors {

struct Request {
  // With none, each fitted row is a query, and does not find itself.
  std::optional<MatrixView> queries;
  Goal goal;
  std::optional<Proposals> proposals = {};
};

// Takes one query's results, nearest first and ties in row order. Any thread may call it.
using ResultSink = std::function<void(int64_t query, std::span<const Neighbor> nearest)>;

// Throws BadValue.
void search(const Index& index, const Request& request, const ResultSink& sink, ThreadPool& pool);

}  // namespace fastml::neighbors
