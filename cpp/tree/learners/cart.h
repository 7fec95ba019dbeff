// Breiman's CART: the best cut of numbers, or the best two subsets of categories.
#pragma once

#include "tree/learners/learner.h"

namespace fastml::tree {

class Cart : public Learner {
 public:
  explicit Cart(const Problem& problem);

  bool may_split(const OpenNode& node) const override;
  void prepare(Search& search, Splitter& splitter) const override;
  void scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const override;
  bool scan_order(Search& search, const uint32_t* order, Split& split,
                  Splitter& splitter) const override;
  int64_t branch(const Branching& branching) const override;

 protected:
  // Calls `function(scan)` with a PlainScan for the criterion.
  auto with_plain_scan(const Search& search, Splitter& splitter, auto function) const {
    return with_accumulator(options_.criterion, [&]<class Accumulator>() {
      PlainScan<Accumulator> scan(search.node, xlogx_, splitter.plain_scratch);
      return function(scan);
    });
  }
  int direction_of(const Split& split) const {
    return options_.monotonic.empty() ? 0 : options_.monotonic[split.column];
  }
  // Sets `middle` for a cut after this step.
  void find_middle(const Search& search, const Steps& steps, int64_t after, Split& split,
                   Splitter& splitter) const;
  double gain_of(const Search& search, double value) const {
    return (value - search.unsplit_value) / problem_.n_outputs;
  }

  const Problem& problem_;
  const Options& options_;

 private:
  struct CutRules {
    int direction = 0;   // of a monotonic constraint
    int64_t first = 0;   // the earliest cut to try
    double penalty = 0;  // comes off the gain
  };

  // Whether the bound of absolute error shows that no cut can reach the rival.
  bool is_outdone(const Search& search, const Steps& steps, double penalty,
                  Splitter& splitter) const;
  Cut best_cut(Search& search, const Steps& steps, CutRules rules, Splitter& splitter) const;
  // Writes each category's mean for each ordering, and returns the most that subsets could gain.
  double rate_categories(const Search& search, const Steps& steps, std::span<const int> orderings,
                         Splitter& splitter) const;
  void scan_numbers(Search& search, const Steps& steps, Split& split, Splitter& splitter) const;
  void scan_categories(Search& search, const Steps& steps, Split& split, Splitter& splitter) const;

  const XLogX xlogx_;
  const bool pays_for_categories_, may_bound_;
};

}  // namespace fastml::tree
