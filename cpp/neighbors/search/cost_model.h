// What each step of a search costs, in CPU cycles. Every choice between strategies is made from
// these, so they change the time and never a result. bench/rates.py measures the rates.
#pragma once

#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

class Index;

class CostModel {
 public:
  // `row_bytes` is what reranking reads of a row.
  CostModel(const Kernels& kernels, int64_t slots, int64_t dimensions, int64_t row_bytes)
      : kernels_(kernels), slots_(slots), dimensions_(dimensions), row_bytes_(row_bytes) {}
  explicit CostModel(const Index& index);

  // For one row.
  double exact_distance() const { return kRowLatency + row_bytes_ / kBytesPerCycle; }
  double screen_codes(int64_t dimensions) const {
    return double(dimensions + kScoreColumns) / kernels_.codes_per_cycle;
  }
  double screen_floats() const {
    return double(dimensions_ + kScoreColumns / 4) / kernels_.floats_per_cycle;
  }
  double pack_floats() const { return 15 + 1.5 * dimensions_; }
  double reduce(int64_t to) const {
    return dimensions_ * (1 + double(to) / kernels_.floats_per_cycle);
  }

  // For one query that seeks k rows.
  double code_scan(int64_t k) const { return slots_ * screen_codes(dimensions_) + finish_scan(k); }
  double bit_scan(int64_t k) const {
    return slots_ * screen_codes(dimensions_ / 8) + finish_scan(k);
  }
  double float_scan(int64_t k) const { return slots_ * screen_floats() + finish_scan(k); }
  // A share of the reduced rows is read, and so many rows pass their screen.
  double projected_scan(int64_t dimensions, double share_read, double passed) const {
    return share_read * slots_ * screen_codes(dimensions) + finish_scan(0) +
           (passed + 40) * exact_distance() + reduce(dimensions);
  }
  // A share of the rows is read, in leaves of so many columns.
  double tree_search(int64_t k, double share_read = 0, double leaf_width = 0) const {
    const double a_row = kNodeCyclesPerRow +
                         leaf_width * kLeafCodeCost / kernels_.floats_per_cycle +
                         (leaf_width + dimensions_ / 4) * kNodeCyclesPerCode;
    return share_read * slots_ * a_row + (k + 2) * exact_distance();
  }

  // For a block of queries: fetching every row's codes from memory.
  double fetch_codes() const { return slots_ * (dimensions_ + 4) / kBytesPerCycle; }

 private:
  double finish_scan(int64_t k) const { return kCyclesToGuess + (1.5 * k + 20) * exact_distance(); }

  // Selecting among a scan's hits for each of its guesses.
  static constexpr double kCyclesToGuess = 4000;
  // Fetching a row that is not in the cache: the wait for it, and then its bytes.
  static constexpr double kRowLatency = 150, kBytesPerCycle = 3;
  // Starting and comparing a score costs as much as this many columns.
  static constexpr int kScoreColumns = 12;
  // A leaf's code costs as much as this many screened floats. Finding and fetching the leaf is
  // shared among its rows and codes.
  static constexpr double kLeafCodeCost = 2, kNodeCyclesPerRow = 1.5, kNodeCyclesPerCode = 0.2;

  const Kernels& kernels_;
  int64_t slots_, dimensions_, row_bytes_;
};

}  // namespace fastml::neighbors
