// A learner is the policy that makes the one grower an ID3, a C4.5 or a CART: when to stop, how to
// score a column, which column wins, and which branch each sample takes. Threads share it.
#pragma once

#include <atomic>
#include <memory>

#include "tree/grow/grown_tree.h"
#include "tree/split/chance.h"
#include "tree/split/splitter.h"

namespace fastml::tree {

// What the scans of one node's columns share. They may run at once.
struct Search {
  OpenNode node;
  Chance chance;
  double unsplit_value = 0;
  // Whether the bounded scan can serve, and then what it needs.
  bool is_bounded = false;
  ScanNode bounded;
  // Some column's gain so far, which lets other scans stop short. It changes only the time.
  std::atomic<double> rival = -INFINITY;
};

// A chosen split, on its way to become the test in `node.grown`.
struct Branching {
  // For a missing value in C4.5, which enters every branch with a share of its weight.
  static constexpr int32_t kShared = -1;

  const OpenNode& node;
  const Split& split;
  int32_t* branches;  // for each sample
  Arena& arena;
  const uint32_t* sparse_ranks;  // in a sparse table, each sample's rank in the split's column
};

class Learner {
 public:
  virtual ~Learner() = default;

  virtual bool may_split(const OpenNode& node) const = 0;
  virtual void prepare(Search& search, Splitter& splitter) const = 0;

  // Fills in a split whose column varies in the node. The second may decline, and get steps next.
  virtual void scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const = 0;
  virtual bool scan_order(Search&, const uint32_t*, Split&, Splitter&) const { return false; }

  // Null if none will do. By default, the first with the highest gain.
  virtual Split* choose(const OpenNode& node, std::span<Split> splits) const;
  // Describes the test, writes each sample's branch, and returns how many there are.
  virtual int64_t branch(const Branching& branching) const = 0;
};

std::unique_ptr<Learner> make_learner(const Problem& problem);

// Each has a file of its own.
std::unique_ptr<Learner> make_cart(const Problem& problem);
std::unique_ptr<Learner> make_random_cart(const Problem& problem);
std::unique_ptr<Learner> make_id3(const Problem& problem);
std::unique_ptr<Learner> make_c45(const Problem& problem);

}  // namespace fastml::tree
