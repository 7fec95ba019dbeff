// A view of the caller's 2-D array, whatever its element type and strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "core/half.h"

namespace fastml {

enum class Element { kUint8, kFloat16, kFloat32, kFloat64 };

// Calls `function` with a zero of the element's C++ type.
template <class Function>
auto with_type(Element element, Function function) {
  if (element == Element::kUint8) return function(uint8_t{});
  if (element == Element::kFloat16) return function(Half{});
  if (element == Element::kFloat32) return function(float{});
  return function(double{});
}

inline int64_t size_of(Element element) {
  return with_type(element, [](auto zero) { return sizeof zero; });
}

struct MatrixView {
  const std::byte* data = nullptr;
  Element element = Element::kFloat64;
  int64_t rows = 0, columns = 0;
  int64_t row_stride = 0, column_stride = 0;  // in bytes
  bool allow_nan = false;                     // whether NaN is a missing value, and not an error

  static MatrixView packed(const std::byte* data, Element element, int64_t rows, int64_t columns) {
    return {data, element, rows, columns, columns * size_of(element), size_of(element)};
  }

  template <class T>
  static MatrixView packed(const T* data, int64_t rows, int64_t columns) {
    static_assert(std::is_floating_point_v<T>);
    const Element element = sizeof(T) == sizeof(float) ? Element::kFloat32 : Element::kFloat64;
    return packed(reinterpret_cast<const std::byte*>(data), element, rows, columns);
  }

  const std::byte* row(int64_t i) const { return data + i * row_stride; }
  int64_t row_bytes() const { return columns * size_of(element); }
  int64_t cells() const { return rows * columns; }
  bool has_contiguous_rows() const { return columns == 1 || column_stride == size_of(element); }

  int64_t rows_to_prefetch() const { return 1 + 1024 / (row_bytes() + 64); }
  void prefetch_row(int64_t i) const {
    for (int64_t offset = 0; offset < row_bytes(); offset += 64) {
      __builtin_prefetch(row(i) + offset);
    }
    __builtin_prefetch(row(i) + row_bytes() - 1);
    asm volatile("");  // or GCC finds that the function does nothing, and drops its calls
  }
};

// Below this magnitude no difference or distance overflows float64.
inline constexpr double kLargestValue = 1e300;

// A NaN, an infinity or a value beyond kLargestValue. Python finds the cell and names it.
struct BadValue : std::domain_error {
  BadValue() : std::domain_error("a value is not finite, or too large") {}
};

}  // namespace fastml
