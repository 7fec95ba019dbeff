// The grid that rows are rounded to: a cube, 255 steps a side, in the space where distances are
// measured. Its choice affects speed alone. Points outside are clipped to it, which can only bring
// them closer together, so an outlier costs the screen's bound nothing.
#pragma once

#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/team.h"
#include "neighbors/kernels.h"

namespace fastml {

struct Grid {
  // Beyond this, a 32-bit score could overflow, and rows get no codes.
  static constexpr int64_t kMostCodedColumns = 16384;

  // `weights` multiply each column's differences; there may be none.
  Grid(const MatrixView& rows, std::span<const double> weights, const Kernels& kernels, Team& team);

  GridView view() const {
    return {origin.data(), gain.data(), pivot.data(), std::ssize(origin), top, run_words};
  }
  int64_t bytes() const { return origin.size() * (3 * sizeof(double) + sizeof(int32_t)); }

  std::vector<double> origin;  // the value of code 0
  std::vector<double> gain;    // steps to one unit of a column's values
  std::vector<double> centre;  // a typical value
  std::vector<int32_t> pivot;
  double steps_per_unit = 1;  // steps to one unit of distance
  int top = 255;              // the highest code; 1 for bits
  int run_words = kLongestRun;
  bool is_lossless = false;  // whether every row is a grid point

 private:
  bool fit_whole_numbers(const MatrixView& rows, const Kernels& kernels, Team& team);
  void fit_sample(const MatrixView& rows, std::span<const double> weights, const Kernels& kernels);
};

}  // namespace fastml
