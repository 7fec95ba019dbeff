// A row in hand: its values for the exact distance, and its point for a screen (see metric.h).
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

class Point {
 public:
  Point(const Metric& metric, const Kernels& kernels)
      : metric_(metric),
        kernels_(kernels),
        start_(metric.is_on_sphere() ? metric.columns + 1 : 0),
        numbers_(start_ + metric.dimensions()) {}

  // Returns the coordinates. Throws BadValue.
  const double* read(const MatrixView& rows, int64_t row) {
    kernels_.read_row(rows, row, values());
    if (start_ > 0) kernels_.put_on_sphere(metric_, values(), &numbers_[start_]);
    return coordinates();
  }

  // Makes whole_values() the query, if its values are bytes. `scratch` holds one for each column.
  void try_as_bytes(uint8_t* scratch) {
    const int64_t columns = metric_.columns;
    has_bytes_ = kernels_.narrow(values(), columns, scratch);
    if (!has_bytes_) return;
    whole_values_.resize(columns + sizeof(double) / sizeof(int16_t));
    std::copy_n(scratch, columns, whole_values_.begin());
    if (start_ > 0) std::memcpy(&whole_values_[columns], values() + columns, sizeof(double));
  }
  const int16_t* whole_values() const { return has_bytes_ ? whole_values_.data() : nullptr; }

  double* values() { return numbers_.data(); }
  const double* values() const { return numbers_.data(); }
  const double* coordinates() const { return &numbers_[start_]; }

 private:
  const Metric& metric_;
  const Kernels& kernels_;
  int64_t start_;
  std::vector<double> numbers_;
  std::vector<int16_t> whole_values_;
  bool has_bytes_ = false;
};

}  // namespace fastml::neighbors
