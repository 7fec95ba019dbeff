// The steps that take a node from its samples to its children. The grower decides which thread
// takes which, and no result depends on that.
#pragma once

#include "tree/grow/column_draw.h"
#include "tree/grow/partition.h"
#include "tree/learners/learner.h"
#include "tree/split/sparse_steps.h"

namespace fastml::tree {

// One node's state from step to step. It is used again for later nodes, to spare allocations.
struct Job {
  Search search;
  GatheredCells gathered;  // in a sparse table
  ColumnDraw draw;
  // The splits in hand, in groups that are scanned together. Each group ends at one of `ends`.
  std::vector<Split*> grouped;
  std::vector<uint32_t> ends;
  Split split;
  Partition partition;
  std::vector<uint32_t*> orders;  // those that the children need
};

// Each thread has its own.
class alignas(kCacheLine) NodeSteps {
 public:
  NodeSteps(const Problem& problem, const Learner& learner)
      : problem_(problem), learner_(learner), splitter_(problem), sparse_(problem) {}

  // Records the node, and says whether it may be split.
  bool open(Job& job);

  // Draws more columns, and returns the number of their groups. Any thread may scan a group.
  int64_t draw(Job& job);
  void scan(Job& job, int64_t group);
  // Sets `job.split`, and says whether there is one.
  bool choose(Job& job);

  // Gives the node its test, and returns the number of parts to move. Any thread may move a part.
  int64_t plan(Job& job);
  void move(Job& job, int64_t part);
  // Fills in the child on a branch, and says whether it has samples.
  bool make_child(const Job& job, int64_t branch, OpenNode& child) const;

 private:
  void record(const OpenNode& node);

  const Problem& problem_;
  const Learner& learner_;
  Splitter splitter_;
  SparseSteps sparse_;
  Scratch<double> spare_;
  Arena arena_;
};

}  // namespace fastml::tree
