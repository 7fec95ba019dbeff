// The updates of word2vec, compiled once for each tier as neighbors/kernels/table.cpp is.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "words/training.h"

namespace {

constexpr int kSigmoidSteps = 2048;
constexpr float kSigmoidReach = 8;

// Made before the tier's target opens, since it runs on every CPU when the module loads.
const auto kSigmoid = [] {
  std::array<float, kSigmoidSteps + 1> table;
  for (int i = 0; i <= kSigmoidSteps; ++i) {
    table[i] = 1 / (1 + std::exp(kSigmoidReach * (1 - 2.0 * i / kSigmoidSteps)));
  }
  return table;
}();

}  // namespace

#include FASTML_TRAITS

#include "core/vectors.h"

namespace fastml::FASTML_TIER {
namespace {

using Four = float __attribute__((vector_size(16)));

constexpr int kTargetsAtOnce = 6;

float total(Floats vector) {
  Four parts[kLanes / 4], sum = {};
  std::memcpy(parts, &vector, sizeof vector);
  FASTML_UNROLL for (int i = 0; i < kLanes / 4; ++i) sum = i ? sum + parts[i] : parts[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

float sigmoid(float x) {
  const float step = x * (kSigmoidSteps / (2 * kSigmoidReach)) + (kSigmoidSteps + 1) / 2.0f;
  return kSigmoid[static_cast<int>(step > 0 ? (step < kSigmoidSteps ? step : kSigmoidSteps) : 0)];
}

void add(const float* row, float factor, float* to, int64_t width) {
  for (int64_t j = 0; j < width; j += kLanes) {
    store(Simd::multiply_add(load<Floats>(row + j), factor - Floats{}, load<Floats>(to + j)),
          to + j);
  }
}

// An output vector, with the answer wanted of it and how fast it learns.
struct Target {
  float* row;
  float label, rate;
};

// Moves the targets, and adds the input's own step to `step`, which may be the input.
template <int kCount = kTargetsAtOnce>
void learn_targets(const float* input, const Target* targets, int count, float* step,
                   int64_t width) {
  if constexpr (kCount > 1) {
    if (count < kCount) return learn_targets<kCount - 1>(input, targets, count, step, width);
  }
  float* rows[kCount];
  Floats sums[kCount] = {}, pulls[kCount];
  FASTML_UNROLL for (int t = 0; t < kCount; ++t) rows[t] = targets[t].row;
  for (int64_t j = 0; j < width; j += kLanes) {
    const Floats x = load<Floats>(input + j);
    FASTML_UNROLL for (int t = 0; t < kCount; ++t) sums[t] =
        Simd::multiply_add(x, load<Floats>(rows[t] + j), sums[t]);
  }
  FASTML_UNROLL for (int t = 0; t < kCount; ++t) {
    pulls[t] = targets[t].rate * (targets[t].label - sigmoid(total(sums[t]))) - Floats{};
  }
  for (int64_t j = 0; j < width; j += kLanes) {
    const Floats x = load<Floats>(input + j);
    Floats moved = load<Floats>(step + j), before[kCount];
    FASTML_UNROLL for (int t = 0; t < kCount; ++t) before[t] = load<Floats>(rows[t] + j);
    FASTML_UNROLL for (int t = 0; t < kCount; ++t) {
      moved = Simd::multiply_add(pulls[t], before[t], moved);
      store(Simd::multiply_add(pulls[t], x, before[t]), rows[t] + j);
    }
    store(moved, step + j);
  }
}

void learn(const words::Model& model, const int32_t* words,
           std::span<const words::Example> examples, const int32_t* all_targets, float rate) {
  const int64_t width = model.width, n_targets = 1 + model.negatives;
  std::vector<float> mean(width), step(width);
  std::vector<Target> targets(n_targets);
  const auto prefetch = [&](const float* row) {
    for (int64_t j = 0; j < width; j += words::kRowFloats) __builtin_prefetch(row + j, 1);
  };

  for (size_t i = 0; i < examples.size(); ++i, all_targets += n_targets) {
    if (i + 1 < examples.size()) {
      for (int t = 0; t < n_targets; ++t)
        prefetch(model.outputs + all_targets[n_targets + t] * width);
      prefetch(model.inputs +
               words[examples[std::min(i + model.window, examples.size() - 1)].centre] * width);
    }
    // A negative that repeats an earlier target is left out.
    int count = 0;
    for (int t = 0; t < n_targets; ++t) {
      targets[count] = {model.outputs + all_targets[t] * width, t == 0 ? 1.0f : 0.0f, rate};
      count += std::find(all_targets, all_targets + t, all_targets[t]) == all_targets + t;
    }
    const auto learn_all = [&](const float* input, float* moved) {
      for (int t = 0; t < count; t += kTargetsAtOnce)
        learn_targets(input, &targets[t], count - t, moved, width);
    };
    const auto [centre, first, last] = examples[i];
    const auto for_each_input = [&, centre = centre, first = first, last = last](auto visit) {
      for (int32_t place = first; place <= last; ++place) {
        if (place != centre) visit(model.inputs + words[place] * width);
      }
    };

    if (model.is_skip_gram) {
      for_each_input([&](float* input) { learn_all(input, input); });
      continue;
    }
    const float share = 1.0f / (last - first);
    for (int64_t j = 0; j < width; j += kLanes)
      store(Floats{}, &mean[j]), store(Floats{}, &step[j]);
    for_each_input([&](float* input) { add(input, share, mean.data(), width); });
    learn_all(mean.data(), step.data());
    for_each_input([&](float* input) { add(step.data(), 1, input, width); });
  }
}

}  // namespace

extern const words::Learn kLearn = learn;

}  // namespace fastml::FASTML_TIER

FASTML_END_TIER
