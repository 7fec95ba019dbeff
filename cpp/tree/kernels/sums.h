// A node's sums, held in vector registers.
#pragma once

#include "core/vectors.h"

namespace fastml::tree::FASTML_TIER {

using namespace fastml::FASTML_TIER;

template <int kWidth>
struct SumsPart {
  using Type = double __attribute__((vector_size(sizeof(Ints) > 16 ? 32 : 16)));
};
template <>
struct SumsPart<2> {
  using Type = double __attribute__((vector_size(16)));
};

template <int kWidth>
struct Sums {
  using Part = typename SumsPart<kWidth>::Type;
  static constexpr int kPartWidth = sizeof(Part) / sizeof(double), kParts = kWidth / kPartWidth;

  static Sums at(const double* memory) {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) {
      sums.parts[i] = load<Part>(memory + i * kPartWidth);
    }
    return sums;
  }
  void write(double* memory) const {
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) store(parts[i], memory + i * kPartWidth);
  }

  Sums operator+(const Sums& other) const {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) sums.parts[i] = parts[i] + other.parts[i];
    return sums;
  }
  Sums operator-(const Sums& other) const {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) sums.parts[i] = parts[i] - other.parts[i];
    return sums;
  }
  Sums operator*(const Sums& other) const {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) sums.parts[i] = parts[i] * other.parts[i];
    return sums;
  }
  Sums operator*(double factor) const {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) sums.parts[i] = parts[i] * factor;
    return sums;
  }
  Sums magnitudes() const {
    Sums sums;
    FASTML_UNROLL for (int i = 0; i < kParts; ++i) {
      sums.parts[i] = parts[i] > -parts[i] ? parts[i] : -parts[i];
    }
    return sums;
  }

  // Every tier adds in one order: into four lanes, then into two.
  double total() const {
    if constexpr (kWidth == 2) {
      return parts[0][0] + parts[0][1];
    } else {
      constexpr int kKept = 4 / kPartWidth;
      Part kept[kKept];
      FASTML_UNROLL for (int i = 0; i < kParts; ++i) {
        kept[i % kKept] = i < kKept ? parts[i] : kept[i % kKept] + parts[i];
      }
      const auto two = __builtin_shufflevector(kept[0], kept[kKept - 1], 0, 1) +
                       __builtin_shufflevector(kept[0], kept[kKept - 1], 2, 3);
      return two[0] + two[1];
    }
  }

  Part parts[kParts];
};

inline Sums<2> pair_of(double first, double second) { return {{SumsPart<2>::Type{first, second}}}; }

// Calls `function<width>()` for a result of padded_sums().
template <int kWidth = 2>
auto with_width(int64_t width, auto function) {
  if constexpr (kWidth < kMaxScanSums) {
    if (width > kWidth) return with_width<kWidth / 4 * 4 + 4>(width, function);
  }
  return function.template operator()<kWidth>();
}

}  // namespace fastml::tree::FASTML_TIER
