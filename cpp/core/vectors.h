// The vectors of the tier being compiled. Include this after its traits.
#pragma once

namespace fastml::FASTML_TIER {

using Ints = Simd::Ints;
using Bytes = Simd::Bytes;
using Floats = Simd::Floats;

inline constexpr int kLanes = sizeof(Ints) / sizeof(int32_t);

template <class Vector = Ints>
inline Vector load(const void* memory) {
  Vector vector;
  std::memcpy(&vector, memory, sizeof vector);
  return vector;
}

template <class Vector>
inline void store(Vector vector, void* memory) {
  std::memcpy(memory, &vector, sizeof vector);
}

}  // namespace fastml::FASTML_TIER
