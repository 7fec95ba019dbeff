// A query rounded for the screen over codes, and the bound that turns its radius into a threshold
// on scores. docs/design.md proves the bound.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "neighbors/index.h"

namespace fastml {

// Covers the float64 rounding of a distance, and of the bounds' own arithmetic.
inline constexpr double kRoundingMargin = 1 + 1e-8;

class CodeProbe {
 public:
  void aim(const Index& index, const double* query, Index::Scratch& scratch);

  const int32_t* words() const { return words_.data(); }

  // Every row within `radius` scores above this.
  int32_t threshold(double radius) const {
    const double steps = radius * steps_per_unit_ * kRoundingMargin + residual_;
    return threshold_for(steps * steps);
  }

  // Rows that score above this are more likely than not within `radius`.
  int32_t likely_threshold(double radius) const {
    const double steps = radius * steps_per_unit_;
    return threshold_for(steps * steps);
  }

  // Whether neither the query nor any row lost anything to rounding, so that a score gives the
  // distance: a sum of squared whole numbers, which is the same in any order.
  bool is_exact() const { return residual_ == 0; }

  double exact_distance(const Codes& codes, Hit hit) const {
    if (codes.are_bits()) return std::sqrt(offset_ - hit.score);
    return std::sqrt(offset_ - 2.0 * hit.score + codes.norm(hit.slot) % 2);
  }

 private:
  int32_t threshold_for(double squared_steps) const {
    // Rounds down, with a hair to spare so that the lowest score that counts lies above it.
    const double above_minimum = (offset_ - squared_steps) * score_per_square_ + (0x1p31 - 0.01);
    return static_cast<int64_t>(std::clamp(above_minimum, 0.0, 0x1p32 - 1)) + INT32_MIN;
  }

  std::vector<int32_t> words_;
  double steps_per_unit_ = 0;
  double residual_ = 0;  // of the query and the worst row together, in steps
  double offset_ = 0, score_per_square_ = 0;
};

}  // namespace fastml
