// A query for an inner product, of which only the direction matters to a screen.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>

#include "neighbors/quantize/scalar_quantizer.h"

namespace fastml::neighbors {

// With y a row in steps from the quantizer's centre, a row within distance r has
// -vector . y <= r * steps_per_unit + shift.
struct Direction {
  static constexpr double kLargest = 127;

  Direction(const double* query, const ScalarQuantizer& quantizer, std::span<double> vector) {
    double largest = 0;
    for (double x : std::span(query, vector.size())) largest = std::max(largest, std::abs(x));
    double to_centre = 0, magnitude = 0;
    for (size_t j = 0; j < vector.size(); ++j) {
      vector[j] = query[j] / largest * kLargest;
      const double centre = quantizer.centre[j] * quantizer.steps_per_unit;
      to_centre += vector[j] * centre;
      magnitude += std::abs(vector[j]) * (std::abs(centre) + quantizer.top);
      length += vector[j] * vector[j];
    }
    length = std::sqrt(length);
    steps_per_unit = quantizer.steps_per_unit / largest * kLargest;
    // Covers the rounding and underflow of these sums and of the exact distance.
    const double rounding =
        (vector.size() + 16) * (DBL_EPSILON * magnitude + DBL_MIN * steps_per_unit);
    shift = steps_per_unit > 1e-300 ? to_centre + rounding : INFINITY;
  }

  double length = 0, steps_per_unit, shift;
};

}  // namespace fastml::neighbors
