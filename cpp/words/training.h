// word2vec with negative sampling. Threads update the vectors without locks, as word2vec does: a
// lost update is rare, and is only noise.
#pragma once

#include <cstdint>
#include <span>

#include "core/thread_pool.h"
#include "core/tier.h"

namespace fastml::words {

inline constexpr int64_t kRowFloats = 16;

struct Model {
  float *inputs, *outputs;  // a row for each word
  int64_t width;            // a multiple of kRowFloats
  int window, negatives;
  bool is_skip_gram;
};

// A centre word and its window. The words of one window share their negatives.
struct Example {
  int32_t centre, first, last;  // places among the words
};

// For each example, `targets` holds its centre word and then its negatives.
using Learn = void (*)(const Model& model, const int32_t* words, std::span<const Example> examples,
                       const int32_t* targets, float rate);

struct Lesson {
  std::span<const int32_t> text;   // word numbers, or kEndOfSentence
  std::span<const float> keep;     // each word's chance to be kept
  std::span<const int32_t> noise;  // negatives are drawn evenly from these
  double first_rate, last_rate;
  uint64_t seed;
};

void train(const Model& model, const Lesson& lesson, Tier tier, ThreadPool& pool);

}  // namespace fastml::words
