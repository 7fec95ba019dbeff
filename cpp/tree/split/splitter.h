// Turns a node's columns into steps or orders, by the cheapest route. Each thread has its own.
#pragma once

#include <span>

#include "tree/data/keys.h"
#include "tree/split/plain_scan.h"

namespace fastml::tree {

// Lists samples by their ranks in a column. Equal ranks keep their order.
class SampleSorter {
 public:
  void sort(std::span<const uint32_t> rows, const Column& column, uint32_t* order);

 private:
  Scratch<Keyed> keyed_, spare_;
  std::vector<uint32_t> places_;
};

class Splitter {
 public:
  explicit Splitter(const Problem& problem) : problem_(problem) {}

  // Whether a histogram costs less than the column's order would.
  bool suits_histogram(const OpenNode& node, const Column& column) const;
  // The bytes of a column's histogram that the node would touch.
  static int64_t footprint(const OpenNode& node, const Column& column);

  // Calls `scan(steps, split)` for one wide column, or up to kMaxHistograms narrow ones.
  void for_each_histogram(const OpenNode& node, std::span<Split* const> splits, auto scan) {
    Histogram histograms[kMaxHistograms];
    fill_histograms(node, splits, histograms);
    for (size_t j = 0; j < splits.size(); ++j) {
      const Histogram& histogram = histograms[j];
      Step* first = steps_.for_at_least(histogram.n_bins);
      const std::span<const Step> list(first, problem_.kernels.list_steps(histogram, first));
      scan(Steps{list, histogram.sums, nullptr}, *splits[j]);
      problem_.kernels.clear_sums(list, histogram.stride, histogram.sums);
    }
  }

  // The one that the node has inherited, or else one that is good until the next call.
  const uint32_t* order_of(const OpenNode& node, const Column& column);
  Steps steps_of(const OpenNode& node, const Column& column, const uint32_t* order);

  // For the learner's scans.
  SampleSorter sorter;
  PlainScratch plain_scratch;
  ScanScratch scan_scratch;
  std::vector<Step> reordered;
  std::vector<double> means;
  Scratch<Keyed> keyed;
  Scratch<uint32_t> rotated;

 private:
  void fill_histograms(const OpenNode& node, std::span<Split* const> splits, Histogram* each);
  template <class Rank>
  void lay_out(const OpenNode& node, std::span<Split* const> splits, Histograms<Rank>& all,
               Histogram* each);

  const Problem& problem_;
  // For each bin. All are zeros between uses.
  Buffer<double> sums_;
  std::vector<uint32_t> counts_;
  std::vector<uint8_t> marks_;
  Scratch<Step> steps_;
  Scratch<uint32_t> order_;
};

}  // namespace fastml::tree
