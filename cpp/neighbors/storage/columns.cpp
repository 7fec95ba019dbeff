#include "neighbors/storage/columns.h"

#include <algorithm>
#include <cmath>

#include "core/buffer.h"

namespace fastml::neighbors {
namespace {

// Rows are cut into at most this many parts, whatever the number of threads.
constexpr int64_t kMaxParts = 32;

// Gives each part of the rows its own copy of `empty`, and calls `add(part, values)` for each row
// until it returns false.
template <class Part, class Add>
std::vector<Part> fold_parts(const MatrixView& matrix, const Kernels& kernels, ThreadPool& pool,
                             const Part& empty, Add add) {
  const int64_t step = std::max<int64_t>(ThreadPool::range_length(matrix.columns + 10), 16);
  const int64_t length = std::max(step, divide_up(matrix.rows, kMaxParts));
  std::vector<Part> parts(divide_up(matrix.rows, length), empty);
  pool.run(parts.size(), pool.workers_for(matrix.cells()), [&](int64_t i, int worker) {
    Part part = empty;  // a thread's own memory, to share no cache line
    std::vector<double> values(matrix.columns);
    const int64_t end = std::min(matrix.rows, (i + 1) * length);
    for (int64_t row = i * length, until_check = step; row < end; ++row) {
      kernels.read_row(matrix, row, values.data());
      if (!add(part, values.data())) break;
      if (--until_check > 0) continue;
      pool.checkpoint(worker);
      until_check = step;
    }
    parts[i] = std::move(part);
  });
  return parts;
}

Ranges join(const std::vector<Ranges>& parts) {
  Ranges all = parts[0];
  for (const Ranges& part : parts) {
    for (size_t j = 0; j < all.lows.size(); ++j) {
      all.lows[j] = std::min(all.lows[j], part.lows[j]);
      all.highs[j] = std::max(all.highs[j], part.highs[j]);
    }
  }
  return all;
}

// The mean over the rows of term(value, column).
template <class Term>
std::vector<double> column_means(const MatrixView& matrix, const Kernels& kernels, ThreadPool& pool,
                                 Term term) {
  std::vector<double> means(matrix.columns);
  const auto add = [&](std::vector<double>& sums, const double* values) {
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += term(values[j], j);
    return true;
  };
  for (const auto& sums : fold_parts(matrix, kernels, pool, means, add)) {
    for (size_t j = 0; j < sums.size(); ++j) means[j] += sums[j];
  }
  for (double& mean : means) mean /= matrix.rows;
  return means;
}

}  // namespace

Ranges::Ranges(int64_t columns) : lows(columns, INFINITY), highs(columns, -INFINITY) {}

double Ranges::widest() const {
  double widest = 0;
  for (size_t j = 0; j < lows.size(); ++j) widest = std::max(widest, highs[j] - lows[j]);
  return widest;
}

Ranges column_ranges(const MatrixView& matrix, const Kernels& kernels, ThreadPool& pool) {
  const auto extend = [&](Ranges& ranges, const double* values) {
    kernels.extend_ranges(values, matrix.columns, ranges.lows.data(), ranges.highs.data());
    return true;
  };
  return join(fold_parts(matrix, kernels, pool, Ranges(matrix.columns), extend));
}

std::optional<Ranges> whole_number_ranges(const MatrixView& matrix, double widest,
                                          const Kernels& kernels, ThreadPool& pool) {
  std::atomic<bool> is_whole = true;
  const auto extend = [&](Ranges& ranges, const double* values) {
    if (!kernels.extend_ranges(values, matrix.columns, ranges.lows.data(), ranges.highs.data())) {
      is_whole = false;
    }
    return is_whole.load(std::memory_order_relaxed);
  };
  MatrixView head = matrix;
  head.rows = std::min<int64_t>(matrix.rows, 8);
  std::optional<Ranges> ranges;
  for (const MatrixView& rows : {head, matrix}) {
    ranges = join(fold_parts(rows, kernels, pool, Ranges(matrix.columns), extend));
    if (!is_whole || ranges->widest() > widest) return std::nullopt;
  }
  return ranges;
}

Moments column_moments(const MatrixView& matrix, const Ranges& ranges, const Kernels& kernels,
                       ThreadPool& pool) {
  // Each column is brought to about [0, 1] first, so that no square overflows or underflows.
  std::vector<double> scales(matrix.columns);
  for (int64_t j = 0; j < matrix.columns; ++j) {
    scales[j] = 1 / std::max(ranges.highs[j] - ranges.lows[j], 1 / kLargestValue);
  }
  const auto unit = [&](double x, size_t j) { return (x - ranges.lows[j]) * scales[j]; };
  std::vector<double> means = column_means(matrix, kernels, pool, unit);
  std::vector<double> deviations = column_means(matrix, kernels, pool, [&](double x, size_t j) {
    return (unit(x, j) - means[j]) * (unit(x, j) - means[j]);
  });
  for (int64_t j = 0; j < matrix.columns; ++j) {
    means[j] /= scales[j];
    deviations[j] = std::sqrt(deviations[j]) / scales[j];
  }
  return {means, deviations};
}

}  // namespace fastml::neighbors
