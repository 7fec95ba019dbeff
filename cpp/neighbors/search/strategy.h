// A strategy searches a block of queries, and leaves unfinished those that it cannot serve. The
// planner hands these to the next one. Strategies differ in time alone, never in results.
//
// Each has a file of its own, and a function here that describes a round of it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "neighbors/search/query.h"
#include "neighbors/search/schedule.h"

namespace fastml::neighbors {

// What one thread lends to its strategy.
struct Worker {
  void checkpoint() const { pool.checkpoint(number); }

  const Index& index;
  ThreadPool& pool;
  int number;
  int64_t longest_block;
  Index::Workspace workspace{index};
  Statistics statistics = {};
};

// Slots [begin, end); `begin` starts a tile.
struct SlotRange {
  int64_t begin, end;
};

// Each thread has its own.
class Strategy {
 public:
  virtual ~Strategy() = default;
  // `slots` are all that are searched, unless the round's load allows parts.
  virtual void search(std::span<Query* const> queries, SlotRange slots) = 0;
};

struct Round {
  StrategyKind kind;
  Load load;
  std::function<std::unique_ptr<Strategy>(Worker&)> make_strategy;
};

struct ScanOptions {
  bool guesses;         // whether radii are guessed, or only ever proved
  int64_t all_queries;  // in all blocks, which would share the cost of a finer screen
};

Round rerank_proposals(const Index& index, Goal goal, const Proposals& proposals);
bool suits_packets(const Index& index, Goal goal);
Round walk_in_packets(const Index& index, Goal goal);
Round walk_tree(const Index& index, Goal goal);
Round stop_early(const Index& index, Goal goal, const double* near_enough);
Round scan_projection(const Index& index, Goal goal, const Projection& projection,
                      const ReducedQueries& reduced);
Round look_at_every_row(const Index& index, Goal goal);
Round scan_codes(const Index& index, Goal goal, ScanOptions options);
Round scan_floats(const Index& index, Goal goal, ScanOptions options);
Round measure_all(const Index& index, Goal goal);

}  // namespace fastml::neighbors
