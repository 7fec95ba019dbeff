// A cheap, fixed permutation of 0..count-1 in which every stretch is spread evenly over the whole.
#pragma once

#include <cstdint>
#include <numeric>

namespace fastml::neighbors {

class Scramble {
 public:
  // Starts at the place `first` of the permutation.
  explicit Scramble(int64_t count, int64_t first = 0)
      : count_(count), stride_(count * 0.6180339887498949) {
    while (std::gcd(stride_, count_) != 1) ++stride_;
    if (first > 0) position_ = first * stride_ % count_;
  }

  int64_t next() {
    const int64_t current = position_;
    position_ += stride_;
    if (position_ >= count_) position_ -= count_;
    return current;
  }

 private:
  int64_t count_, stride_, position_ = 0;
};

}  // namespace fastml::neighbors
