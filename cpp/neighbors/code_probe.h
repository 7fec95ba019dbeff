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
    // Rounds down, with a hair to spare so that the lowest score that counts lies above it.
    const double above_minimum = (offset_ - steps * steps) * score_per_square_ + (0x1p31 - 0.01);
    return static_cast<int64_t>(std::clamp(above_minimum, 0.0, 0x1p32 - 1)) + INT32_MIN;
  }

  // The distance that a score suggests, erring on the far side.
  double estimate(const Codes& codes, Hit hit) const {
    const double squared = codes.are_bits() ? offset_ - hit.score
                                            : offset_ - 2.0 * hit.score + codes.norm(hit.slot) % 2;
    return (std::sqrt(squared) + usual_error_) / steps_per_unit_;
  }

  // Whether neither the query nor any row lost anything to rounding. The estimate is then the root
  // of a sum of squared whole numbers, and so equals the exact routine's result to the bit.
  bool is_exact() const { return residual_ == 0; }

 private:
  std::vector<int32_t> words_;
  double steps_per_unit_ = 0;
  double residual_ = 0;     // of the query and the worst row together, in steps
  double usual_error_ = 0;  // the part of it that tends to lie along any one direction
  double offset_ = 0, score_per_square_ = 0;
};

}  // namespace fastml
