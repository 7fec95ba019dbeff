// A float16 as NumPy stores it. It is only ever read, and widens exactly.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace fastml {

struct Half {
  // Without branches, so that loops over halves become vector code.
  operator float() const {
    constexpr uint32_t kExponent = 0x7C00, kRebias = (127 - 15) << 23;
    const uint32_t exponent = bits & kExponent, magnitude = bits & 0x7FFF;
    const uint32_t normal = (magnitude << 13) + (exponent == kExponent ? 2 * kRebias : kRebias);
    const uint32_t subnormal = std::bit_cast<uint32_t>(int32_t(magnitude) * 0x1p-24f);
    return std::bit_cast<float>((exponent ? normal : subnormal) | uint32_t(bits & 0x8000) << 16);
  }

  uint16_t bits;
};

// The type in which to compute with a T.
template <class T>
using Arithmetic = std::conditional_t<std::is_same_v<T, Half>, float, T>;

}  // namespace fastml
