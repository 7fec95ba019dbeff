// A node's columns in a sparse table, at a cost that follows their stored cells.
#pragma once

#include <vector>

#include "tree/split/steps.h"

namespace fastml::tree {

// A small node's stored cells, gathered from its rows and grouped by column. A large node is not
// gathered: it picks its cells out of each whole column.
class GatheredCells {
 public:
  void gather_if_small(const OpenNode& node, const Problem& problem);

  bool is_gathered() const { return is_gathered_; }
  // Those in which the node has a stored cell, in no order.
  std::span<const int32_t> columns() const { return columns_; }
  // Each has its sample's index, and its rank for a key.
  std::span<const Keyed> of(int64_t j) const {
    return std::span(cells_).subspan(ranges_[j].end - ranges_[j].count, ranges_[j].count);
  }

 private:
  struct Range {
    uint32_t end, count;
  };

  bool is_gathered_ = false;
  std::vector<int32_t> columns_;
  std::vector<Range> ranges_;  // by column
  std::vector<Keyed> cells_;
};

// Each thread has its own. What it returns is good until its next call.
class SparseSteps {
 public:
  explicit SparseSteps(const Problem& problem) : problem_(problem) {}

  Steps steps_of(const OpenNode& node, const GatheredCells& gathered, int64_t j);
  // For each sample.
  const uint32_t* ranks_of(const OpenNode& node, int64_t j);

 private:
  // The node's stored cells by rank, without those that share the rank of zero.
  std::span<const Keyed> picked(const OpenNode& node, int64_t j);
  std::span<const Keyed> sorted(std::span<const Keyed> cells, uint32_t zero_rank);
  // Says whether the node's sums less those of the cells are precise enough to stand for the rest.
  bool subtract(const OpenNode& node, std::span<const Keyed> cells);
  void list_the_rest(int64_t samples, std::span<const Keyed> cells, uint32_t* order);

  const Problem& problem_;
  // Each row's index in one node. An entry is stale unless the node has that row there.
  const GrownNode* indexed_node_ = nullptr;
  std::vector<uint32_t> index_of_row_;
  Scratch<Keyed> cells_;
  Scratch<Step> steps_;
  Scratch<uint32_t> order_;
  std::vector<double> zero_sums_;
  std::vector<bool> is_stored_;
};

}  // namespace fastml::tree
