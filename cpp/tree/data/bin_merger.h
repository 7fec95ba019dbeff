// Gives neighbouring values of a column one rank, so that it has no more bins than `max_bins`.
#pragma once

#include <cstdint>

namespace fastml::tree {

// A bin closes once it has its share of the rows that are left, or once each value that is left can
// have its own.
class BinMerger {
 public:
  BinMerger(int64_t rows, int64_t values, int64_t bins)
      : rows_(rows), values_(values), bins_(bins) {}

  // Takes each distinct value after the first, by its number and that of the rows below it.
  uint32_t bin_of(int64_t value, int64_t rows_below) {
    const int64_t bins_left = bins_ - bin_;
    if ((rows_below - start_) * bins_left >= rows_ - start_ || values_ - value < bins_left) {
      ++bin_;
      start_ = rows_below;
    }
    return bin_;
  }

 private:
  int64_t rows_, values_, bins_;
  int64_t bin_ = 0, start_ = 0;
};

}  // namespace fastml::tree
