// The grower's hot loops, which are compiled once for each tier, and the plain data that they take.
// Every tier gives the same bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/tier.h"
#include "tree/problem.h"
#include "tree/split/x_log_x.h"

namespace fastml::tree {

// The labels of a node's samples, by their index in it.
struct Labels {
  double weight(int64_t i) const { return weights ? weights[i] : 1; }
  double target(int64_t i, int output) const {
    return targets[i * n_outputs + output] - centres[output];
  }
  void add_to(double* sums, int64_t i) const {
    if (targets) sums[0] += weight(i);
    for (int output = 0; output < n_outputs; ++output) {
      if (targets) {
        sums[1 + output] += weight(i) * target(i, output);
      } else {
        sums[classes[i * n_outputs + output]] += weight(i);
      }
    }
  }

  const int32_t* classes;  // numbered within the node, so that absent classes cost nothing
  const double* targets;
  const double* weights;
  const double* centres;  // subtracted from targets, so that their offset costs no precision
  int32_t n_outputs, n_sums;
};

struct Step {
  uint32_t rank;
  uint32_t count;  // in a histogram without counts, 1
  uint32_t first;  // where its sums start in a histogram, or its samples in an order
};

// The bounded scan takes this many sums at most, padded with zeros to one of a few widths.
inline constexpr int kMaxScanSums = 16;
constexpr int64_t padded_sums(int64_t sums) {
  return sums <= 2 || sums > kMaxScanSums ? sums : round_up(sums, 4);
}

inline constexpr int kMaxHistograms = 8;
// More than the ranks of a narrow column, or else all first bins would compete for one cache set.
inline constexpr int64_t kBinsApart = 260;

// The histograms of some columns of one node, kBinsApart from one to the next. They start as zeros.
template <class Rank>
struct Histograms {
  Labels labels;
  std::span<const uint32_t> rows;
  int n_columns;
  // For each column. A row's rank is at [row * row_stride].
  const Rank* ranks[kMaxHistograms];
  int64_t row_stride;

  // For each bin.
  double* sums;      // padded_sums() of them
  uint32_t* counts;  // null unless they are needed
  uint8_t* marks;    // kMark if it is in use; null where nearly all will be
};
inline constexpr uint8_t kMark = 0xFF;

// One column's part of the Histograms. `marks` may be read and cleared 64 at a time.
struct Histogram {
  double* sums;
  uint32_t* counts;
  uint8_t* marks;
  int64_t n_bins, stride;
};

// What the bounded scan needs of a node. The gain of a cut with the weight w on its left is at most
//
//   sum(scales * (sums on the left - w * means)^2) * weight / (w * (weight - w))
//
// and for Gini and squared error it is just that.
struct ScanNode {
  Labels labels;
  Criterion criterion;
  double totals[kMaxScanSums], means[kMaxScanSums], scales[kMaxScanSums];
  double weight, min_weight;
  int64_t count, min_count;  // a side needs `min_count` samples, and `min_weight`
  double unsplit_value, tie_tolerance;
  const XLogX* xlogx;
};

struct Cut {
  int64_t after = -1;  // the last step or sample on the left
  double gain = -INFINITY;
};

struct ScanScratch {
  Scratch<double> blocks;
  std::vector<Cut> records;
};

// The ranks of a node's samples in one column.
struct SampleRanks {
  uint32_t operator()(uint32_t index) const { return by_row[rows[index]]; }

  const uint32_t *by_row, *rows;
};

struct Kernels {
  // Writes the sum of each class's weights, or of their squares. `sums` starts as zeros.
  void (*sum_classes)(const Labels& labels, int64_t count, bool squares, double* sums);

  void (*fill_narrow)(const Histograms<uint8_t>& histograms);
  void (*fill_wide)(const Histograms<uint32_t>& histograms);
  // Writes a step for each bin in use, and returns their number. Clears the marks and counts.
  int64_t (*list_steps)(const Histogram& histogram, Step* steps);
  void (*clear_sums)(std::span<const Step> steps, int64_t stride, double* sums);

  // Each gives the best gain, and the first cut that ties with it. They may give no cut if that
  // gain lies clearly below `rival`.
  Cut (*scan_histogram)(const ScanNode& node, std::span<const Step> steps, const double* sums,
                        double rival, ScanScratch& scratch);
  Cut (*scan_order)(const ScanNode& node, const uint32_t* order, SampleRanks ranks, double rival,
                    ScanScratch& scratch);

  // Writes each step's mean of each of the `chosen` sums, a sum after another. Returns the most
  // that any split of the steps could gain.
  double (*rate_steps)(const ScanNode& node, std::span<const Step> steps, const double* sums,
                       std::span<const int> chosen, double* means);

  // Each puts the values of branch 0 before those of branch 1. `spare` holds a vector more.
  void (*partition_words)(std::span<uint32_t> values, const int32_t* branches, uint32_t* spare);
  void (*partition_doubles)(std::span<double> values, const int32_t* branches, double* spare);
  // Makes a node's order those of its two children. `places` has each sample's new index in the
  // node, which is below `middle` on the left.
  void (*partition_order)(std::span<uint32_t> order, const uint32_t* places, uint32_t middle,
                          uint32_t* spare);
};

const Kernels& kernels_for(Tier tier);

}  // namespace fastml::tree
