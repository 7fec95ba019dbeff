// Samples as sums: one at a time, or a block of an order at once.
#pragma once

#include "tree/kernels/sums.h"

namespace fastml::tree::FASTML_TIER {

// A block's length is a multiple of this.
inline constexpr int64_t kBlockUnit = 16;

// A block's sums, and how far each deviation travels within it, up and down together.
template <int kWidth>
struct Block {
  Sums<kWidth> sums, travel;
};

template <int kWidth, bool kIsWeighted>
struct ClassReader {
  static constexpr auto kOneHot = [] {
    std::array<double, kWidth * kWidth> table = {};
    for (int c = 0; c < kWidth; ++c) table[c * kWidth + c] = 1;
    return table;
  }();

  Sums<kWidth> sample(uint32_t i) const {
    const auto sums = Sums<kWidth>::at(&kOneHot[labels.classes[i] * kWidth]);
    return kIsWeighted ? sums * labels.weights[i] : sums;
  }

  Block<kWidth> block(const uint32_t* order, int64_t count, const Sums<kWidth>& means) const {
    Sums<kWidth> sums = {};
    if constexpr (kWidth == 2 && !kIsWeighted) {
      int64_t second = 0;
      for (const uint32_t* end = order + count; order < end; order += kBlockUnit) {
        FASTML_UNROLL for (int i = 0; i < kBlockUnit; ++i) second +=
            labels.classes[opaque(order[i])];
      }
      sums = pair_of(count - second, second);
    } else {
      for (const uint32_t* end = order + count; order < end; order += 4) {
        sums =
            sums + ((sample(order[0]) + sample(order[1])) + (sample(order[2]) + sample(order[3])));
      }
    }
    return {sums, sums + means * sums.total() - sums * means * 2};
  }

  Labels labels;
};

template <bool kIsWeighted>
struct TargetReader {
  Sums<2> sample(uint32_t i) const {
    const double weight = kIsWeighted ? labels.weights[i] : 1;
    return pair_of(weight, weight * (labels.targets[i] - centre));
  }

  // Neighbouring samples go in the two lanes.
  Block<2> block(const uint32_t* order, int64_t count, const Sums<2>& means) const {
    const auto pair = [](const double* values, const uint32_t* at) {
      return pair_of(values[at[0]], values[at[1]]);
    };
    const Sums<2> ones = pair_of(1, 1), centres = ones * centre, mean = ones * means.parts[0][1];
    Sums<2> weights = {}, sums = {}, travel = {};
    for (const uint32_t* end = order + count; order < end; order += 2) {
      const Sums<2> weight = kIsWeighted ? pair(labels.weights, order) : ones;
      const Sums<2> targets = pair(labels.targets, order) - centres;
      weights = weights + weight;
      sums = sums + targets * weight;
      travel = travel + (targets - mean).magnitudes() * weight;
    }
    return {pair_of(weights.total(), sums.total()), pair_of(0, travel.total())};
  }

  Labels labels;
  double centre = labels.centres[0];
};

inline void sum_classes(const Labels& labels, int64_t count, bool squares, double* sums) {
  if (labels.n_outputs > 1 || labels.n_sums < 2 || labels.n_sums > kMaxScanSums) {
    for (int64_t i = 0; i < count; ++i) {
      for (int32_t c : std::span(labels.classes + i * labels.n_outputs, labels.n_outputs)) {
        sums[c] += labels.weight(i) * (squares ? labels.weight(i) : 1);
      }
    }
    return;
  }
  with_width(padded_sums(labels.n_sums), [&]<int kWidth>() {
    const ClassReader<kWidth, false> reader = {labels};
    const auto sum = [&](auto sample) {
      Sums<kWidth> total = {};
      int64_t i = 0;
      for (; i + 4 <= count; i += 4) {
        total = total + ((sample(i) + sample(i + 1)) + (sample(i + 2) + sample(i + 3)));
      }
      for (; i < count; ++i) total = total + sample(i);
      double padded[kWidth];
      total.write(padded);
      std::copy_n(padded, labels.n_sums, sums);
    };
    const double* weights = labels.weights;
    if (!weights) return sum([&](int64_t i) { return reader.sample(i); });
    if (!squares) return sum([&](int64_t i) { return reader.sample(i) * weights[i]; });
    sum([&](int64_t i) { return reader.sample(i) * (weights[i] * weights[i]); });
  });
}

}  // namespace fastml::tree::FASTML_TIER
