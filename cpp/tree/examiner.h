// Turns a node's columns into steps, by the cheapest route, and scans them. One for each thread.
#pragma once

#include <span>

#include "tree/scan.h"

namespace fastml::tree {

class Examiner {
 public:
  Examiner(const Problem& problem, std::span<const Column> columns, const XLogX& xlogx)
      : problem_(problem), columns_(columns), xlogx_(xlogx) {}

  // Fills in splits whose `column` is set: one sorted column, or binned ones that share a word.
  void examine(const Node& node, std::span<Split> splits);

  double unsplit_score(const Node& node);

 private:
  template <class Function>
  auto with_scan(const Node& node, Function function);

  template <class Side>
  void scan_entries(Scan<Side>& scan, std::span<const Entry> entries, Split& split);
  template <class Side>
  void scan_histograms(Scan<Side>& scan, const Node& node, std::span<Split*> splits);
  std::span<const Entry> sort_by_bin(const Node& node, const Column& column);

  const Problem& problem_;
  std::span<const Column> columns_;
  const XLogX& xlogx_;

  Scratch<double> scores_, side_memory_;
  Scratch<Entry> entries_;
  std::vector<Run> runs_;
  std::vector<double> histograms_;  // all zeros between uses
};

}  // namespace fastml::tree
