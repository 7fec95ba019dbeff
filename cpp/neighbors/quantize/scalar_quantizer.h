// Scalar quantization rounds rows to a grid: a cube, 255 steps a side, in the space where distances
// are measured. Its choice affects speed alone. Points outside are clipped to it, which can only
// bring them closer together, so an outlier costs the screen's bound nothing. That does not hold
// for inner products, whose cube takes in every row.
#pragma once

#include <vector>

#include "core/matrix.h"
#include "core/thread_pool.h"
#include "neighbors/storage/sample.h"

namespace fastml::neighbors {

struct ScalarQuantizer {
  // Beyond this, a 32-bit score could overflow, and rows get no codes.
  static constexpr int64_t kMaxCodedColumns = 16384;

  ScalarQuantizer() = default;
  // Without `is_for_codes`, the grid is not fitted to whole numbers, so it is never lossless.
  ScalarQuantizer(const MatrixView& rows, const Metric& metric, const Sample& sample,
                  bool is_for_codes, const Kernels& kernels, ThreadPool& pool);

  QuantizerView view() const {
    return {origin.data(), scale.data(),       zero_point.data(),
            middle.data(), std::ssize(origin), norm,
            top,           run_words,          norm == Norm::kMismatches && !is_lossless};
  }
  int64_t bytes() const { return origin.size() * (3 * sizeof(double) + sizeof(int32_t)); }

  std::vector<double> origin;               // the value of code 0
  std::vector<double> scale;                // steps to one unit of a column's values
  std::vector<double> centre;               // a typical value
  std::vector<int32_t> zero_point, middle;  // see QuantizerView
  Norm norm = Norm::kL2;
  double steps_per_unit = 1;  // steps to one unit of distance
  int top = 255;              // the highest code; 1 for bits
  int run_words = kLongestRun;
  bool is_lossless = false;  // whether every row is a grid point
  bool codes_are_values = false;

 private:
  bool fit_whole_numbers(const MatrixView& rows, const Kernels& kernels, ThreadPool& pool);
  void fit_sample(const Sample& sample);
  void fit_all(const MatrixView& rows, const Kernels& kernels, ThreadPool& pool);
  double set_side(double widest);
};

}  // namespace fastml::neighbors
