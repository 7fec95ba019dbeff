// Flags as bits.
#pragma once

#include <array>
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

// For each eight bits, the numbers of those that are set, a byte each.
inline constexpr std::array<uint64_t, 256> kSetBits = [] {
  std::array<uint64_t, 256> table = {};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (int bit = 7; bit >= 0; --bit) {
      if (bits >> bit & 1) table[bits] = table[bits] << 8 | bit;
    }
  }
  return table;
}();

}  // namespace fastml
