// One query's way through the kd-tree: the nearer side of each node first, and the farther only if
// its box lies within the query's radius.
#pragma once

#include <vector>

#include "core/thread_pool.h"
#include "neighbors/search/query.h"

namespace fastml::neighbors {

class TreeWalk {
 public:
  // `hits` has room for a leaf.
  TreeWalk(const Index& index, bool guesses, Hit* hits, ThreadPool& pool, int worker);

  void search(Query& query);

 private:
  template <Norm kNorm>
  void start();
  template <Norm kNorm>
  void visit(int64_t begin, int64_t end, double total);
  template <Norm kNorm>
  void update_limit();

  const Index& index_;
  const KdTree& tree_;
  const double* scale_;
  Kernels::Screen screen_;
  bool guesses_;
  Hit* hits_;
  ThreadPool& pool_;
  int worker_;
  int64_t leaves_read_ = 0;

  Query* query_ = nullptr;
  const double* point_ = nullptr;
  // For each dimension, what the gap between the query and the box in hand adds to a total.
  std::vector<double> terms_;
  double limit_ = 0;  // of the total
};

}  // namespace fastml::neighbors
