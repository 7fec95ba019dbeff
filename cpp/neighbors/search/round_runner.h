// Runs one round of a strategy on the threads.
#pragma once

#include <vector>

#include "neighbors/search/strategy.h"

namespace fastml::neighbors {

class RoundRunner {
 public:
  RoundRunner(const Index& index, const QuerySource& source, Goal goal, const ResultSink& sink,
              ThreadPool& pool)
      : index_(index), source_(source), goal_(goal), sink_(sink), pool_(pool) {}

  // Hands the results of each query that is found to the sink, and returns every query's outcome.
  std::vector<Outcome> run(const Round& round, std::span<const int64_t> queries);

  // Of all rounds so far.
  const Statistics& statistics() const { return statistics_; }

 private:
  class Thread;

  std::vector<Neighbor> merged(std::span<const std::vector<Neighbor>> parts) const;

  const Index& index_;
  const QuerySource& source_;
  Goal goal_;
  const ResultSink& sink_;
  ThreadPool& pool_;
  Statistics statistics_;
};

}  // namespace fastml::neighbors
