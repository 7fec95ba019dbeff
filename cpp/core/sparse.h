// A view of compressed sparse rows. A cell that is not stored is 0.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>

namespace fastml {

struct SparseRow {
  std::span<const int32_t> columns;  // rising
  const double* values;
};

struct SparseView {
  int64_t rows() const { return starts.size() - 1; }
  SparseRow row(int64_t i) const {
    return {columns.subspan(starts[i], starts[i + 1] - starts[i]), values.data() + starts[i]};
  }

  // Throws std::invalid_argument unless every row's columns rise, and lie within the width.
  void check() const {
    bool is_sound = starts.size() > 1 && rows() <= INT32_MAX && width > 0 && width <= INT32_MAX &&
                    starts[0] == 0 && starts.back() == std::ssize(columns) &&
                    values.size() == columns.size() && std::ranges::is_sorted(starts);
    for (int64_t i = 0; is_sound && i < rows(); ++i) {
      const std::span<const int32_t> each = row(i).columns;
      is_sound =
          each.empty() || (each.front() >= 0 && each.back() < width &&
                           std::ranges::adjacent_find(each, std::greater_equal()) == each.end());
    }
    if (!is_sound) throw std::invalid_argument("the sparse matrix is damaged");
  }

  std::span<const int64_t> starts;
  std::span<const int32_t> columns;
  std::span<const double> values;
  int64_t width;
};

}  // namespace fastml
