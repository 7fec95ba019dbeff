// Statistics of each column, for scaling and for lossless codes. None depends on the threads.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/thread_pool.h"
#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

struct Ranges {
  explicit Ranges(int64_t columns);
  double widest() const;

  std::vector<double> lows, highs;
};

Ranges column_ranges(const MatrixView& matrix, const Kernels& kernels, ThreadPool& pool);

// The ranges if every value is a whole number and no column spans more than `widest`. Other data
// is given up on within its first rows.
std::optional<Ranges> whole_number_ranges(const MatrixView& matrix, double widest,
                                          const Kernels& kernels, ThreadPool& pool);

struct Moments {
  std::vector<double> means_above_lows, deviations;  // of the population
};

Moments column_moments(const MatrixView& matrix, const Ranges& ranges, const Kernels& kernels,
                       ThreadPool& pool);

}  // namespace fastml::neighbors
