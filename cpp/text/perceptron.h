// The averaged perceptron that every task uses. Each feature selects a row of weights, one for each
// label. All arithmetic is in integers, so a model gives the same answers on every CPU.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/thread_pool.h"
#include "text/features.h"

namespace fastml::text {

// Time goes in fetching rows, so a weight is one byte. Their sums have 16 bits.
inline constexpr int kMaxWeight = 127, kMaxLabels = 256;

inline constexpr int kLanes = 8;
using Scores = int16_t __attribute__((vector_size(2 * kLanes)));

// A table starts with a row of transition weights for each label, one for a sequence's start, and a
// row of zeros.
struct TableShape {
  int labels;
  int64_t hashed_rows;

  // A row is padded so that it lies in as few cache lines as it can.
  int width() const { return std::max<int>(std::bit_ceil(unsigned(labels)), 4); }
  int64_t rows() const { return labels + 2 + hashed_rows; }
  int64_t cells() const { return rows() * width(); }
  int64_t blank_row() const { return labels + 1; }
};

struct Weights {
  TableShape shape;
  const int8_t* cells;
  // In training, each sentence goes without some features, so that none is relied on alone. They
  // are those whose product with the salt is under the dropout.
  uint32_t dropout = 0, salt = 1;

  int64_t row_of(Feature feature) const {
    const int64_t hashed = 1 + (feature * uint64_t(shape.hashed_rows) >> 32);
    return shape.blank_row() + (dropout ? hashed & -int64_t(feature * salt >= dropout) : hashed);
  }

  // Eight weights, or four and then zeros.
  template <int kCount>
  Scores load(int64_t cell) const {
    using Halves = int64_t __attribute__((vector_size(16)));
    using Bytes = int8_t __attribute__((vector_size(16)));
    int64_t bits = 0;
    std::memcpy(&bits, cells + cell, kCount);
    const Bytes bytes = Bytes(Halves{bits, 0});
    // Doubling each byte and shifting is the quickest widening that every CPU has.
    return Scores(__builtin_shufflevector(bytes, bytes, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7,
                                          7)) >>
           8;
  }
};

struct Table {
  TableShape shape;
  Buffer<int8_t> cells;

  explicit Table(TableShape shape = {});
  Weights weights() const { return {shape, cells.data()}; }
};

struct Schedule {
  int epochs;
  int margin;   // by how much the right answer must win
  int dropout;  // of every 256 features, how many a sentence goes without
  uint64_t seed;
};

class Perceptron {
 public:
  Perceptron(TableShape shape, const Schedule& schedule);

  Weights weights() const;
  int margin() const { return schedule_.margin; }

  void update(int64_t row, int label, int change);
  void update(std::span<const Feature> features, int label, int change);

  // Calls `learn` with each of the examples in a new order for each epoch. Returns the mean of the
  // weights over those steps, in 64ths.
  Buffer<int16_t> train(std::vector<int64_t> examples, const std::function<void(int64_t)>& learn);

 private:
  Table table_;
  // The sum of each change times its step. It wraps, since only a difference from it is needed.
  Buffer<uint32_t> timed_changes_;
  Schedule schedule_;
  uint32_t step_ = 0;
};

// The most steps for which a weight's sum fits in 32 bits.
inline constexpr int64_t kMaxSteps = INT32_MAX / kMaxWeight;

// The mean of what perceptrons have learnt, scaled to 8 bits and without the weights too small to
// matter.
Table quantized(TableShape shape, std::span<const Buffer<int16_t>> means);

}  // namespace fastml::text
