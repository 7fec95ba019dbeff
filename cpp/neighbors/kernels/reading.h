// Loops that read the caller's array. Each value is checked while it is at hand, so validation
// needs no pass of its own.
#pragma once

namespace fastml::neighbors::FASTML_TIER {

// Converts `count` values that lie `stride` bytes apart. Throws BadValue.
template <class From, class To>
inline void convert(const std::byte* source, int64_t stride, int64_t count, bool allow_nan,
                    To* __restrict target) {
  using Value = Arithmetic<From>;
  constexpr Value kLimit = std::min<double>(kLargestValue, std::numeric_limits<Value>::max());
  std::conditional_t<sizeof(From) == 8, int64_t, int32_t> is_bad = 0;
  const auto take = [&](int64_t j, From value) {
    if constexpr (std::is_floating_point_v<Value>) is_bad |= !(std::abs(Value(value)) <= kLimit);
    target[j] = value;
  };
  if (stride == sizeof(From)) {
    for (int64_t j = 0; j < count; ++j) take(j, reinterpret_cast<const From*>(source)[j]);
  } else {
    for (int64_t j = 0; j < count; ++j)
      take(j, *reinterpret_cast<const From*>(source + j * stride));
  }
  if (!is_bad) return;
  const auto is_too_large = [](To value) { return std::abs(double(value)) > kLimit; };
  if (!allow_nan || std::any_of(target, target + count, is_too_large)) throw BadValue();
}

inline void read_row(const MatrixView& matrix, int64_t row, double* values) {
  with_type(matrix.element, [&](auto zero) {
    convert<decltype(zero)>(matrix.row(row), matrix.column_stride, matrix.columns, matrix.allow_nan,
                            values);
  });
}

inline void copy_rows(const MatrixView& matrix, int64_t begin, int64_t end, std::byte* packed) {
  with_type(matrix.element, [&](auto zero) {
    using T = decltype(zero);
    T* target = reinterpret_cast<T*>(packed);
    // Strips of columns keep a column-major source's cache lines alive from one row to the next.
    const int64_t strip = matrix.has_contiguous_rows() ? matrix.columns : 32;
    for (int64_t j = 0; j < matrix.columns; j += strip) {
      for (int64_t i = begin; i < end; ++i) {
        convert<T>(matrix.row(i) + j * matrix.column_stride, matrix.column_stride,
                   std::min(strip, matrix.columns - j), matrix.allow_nan,
                   target + i * matrix.columns + j);
      }
    }
  });
}

inline bool narrow(const double* __restrict values, int64_t columns, uint8_t* __restrict bytes) {
  int64_t is_off = 0;
  for (int64_t j = 0; j < columns; ++j) {
    const int32_t whole = values[j] > 0 ? (values[j] < 255 ? values[j] : 255) : 0;
    bytes[j] = whole;
    is_off |= whole != values[j];
  }
  return !is_off;
}

inline bool extend_ranges(const double* __restrict values, int64_t columns, double* __restrict lows,
                          double* __restrict highs) {
  int64_t has_fraction = 0;
  for (int64_t j = 0; j < columns; ++j) {
    const double x = values[j];
    lows[j] = x < lows[j] ? x : lows[j];
    highs[j] = x > highs[j] ? x : highs[j];
    has_fraction |= std::rint(x) != x;
  }
  return !has_fraction;
}

}  // namespace fastml::neighbors::FASTML_TIER
