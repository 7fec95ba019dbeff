#include "tree/learners/thresholds.h"

#include <algorithm>
#include <cmath>

namespace fastml::tree {
namespace {

template <class T>
T midpoint(T low, T high) {
  const T middle = (double{low} + high) / 2;
  return middle < high ? middle : low;
}

// Only where a power of ten is exact is the result the double nearest to a short decimal.
double round_to_digits(double value, int digits) {
  if (value == 0) return 0;
  const int places = digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  if (std::abs(places) > 22) return value;
  double power = 1;
  for (int i = 0; i < std::abs(places); ++i) power *= 10;
  return places >= 0 ? std::rint(value * power) / power : std::rint(value / power) * power;
}

}  // namespace

double cart_threshold(double low, double high, bool is_float32) {
  if (!is_float32) {
    const double middle = midpoint(low, high), rounded = round_to_digits(middle, 15);
    return low <= rounded && rounded < high ? rounded : middle;
  }
  const float middle = midpoint<float>(low, high);
  const double just_above = middle + std::abs(middle) * 0x1p-26;
  for (int digits = 6; digits <= 9; ++digits) {
    const double rounded = round_to_digits(just_above, digits);
    if (rounded >= middle && static_cast<float>(rounded) == middle) return rounded;
  }
  return middle;
}

double c45_threshold(double low, double high, std::span<const double> values) {
  return *(std::upper_bound(values.begin(), values.end(), midpoint(low, high)) - 1);
}

}  // namespace fastml::tree
