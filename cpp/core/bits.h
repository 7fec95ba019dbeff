// Flags as bits.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace fastml {

static_assert(std::endian::native == std::endian::little);

// Bit i is byte i of eight bytes that are each 0 or 1.
inline uint8_t bits_of(const void* flags) {
  uint64_t eight;
  std::memcpy(&eight, flags, sizeof eight);
  return eight * 0x0102040810204080 >> 56;
}

}  // namespace fastml
