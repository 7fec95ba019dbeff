#include "neighbors/float_probe.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace fastml {
namespace {

// Twice float32's unit roundoff. The spare half covers all the float64 arithmetic.
constexpr double kEpsilon = FLT_EPSILON;
// More than any sum of float32 underflows, in steps.
constexpr double kUnderflow = 1e-12;

constexpr int64_t kTileBytes = 128 << 10;

void to_floats(const Index& index, const double* values, std::vector<float>& floats) {
  const Grid& grid = index.grid();
  floats.resize(index.columns());
  index.kernels().to_floats(values, grid.centre.data(), grid.gain.data(), index.columns(),
                            floats.data());
}

}  // namespace

void FloatProbe::aim(const Index& index, const double* query) {
  std::vector<float> floats;
  to_floats(index, query, floats);
  words_.resize(floats.size());
  double squared_norm = 0;
  for (size_t j = 0; j < floats.size(); ++j) {
    words_[j] = std::bit_cast<int32_t>(floats[j]);
    squared_norm += double{floats[j]} * floats[j];
  }
  steps_per_unit_ = index.grid().steps_per_unit;
  residual_ = 2 * kEpsilon * std::sqrt(squared_norm) + kUnderflow;
  sum_margin_ = std::pow(1 + kEpsilon, index.columns() + 4);
}

int32_t FloatProbe::threshold(double radius) const {
  const double steps = radius * steps_per_unit_ * (1 + kEpsilon) + residual_;
  const double limit = steps * steps * sum_margin_;
  return limit < FLT_MAX ? -std::bit_cast<int32_t>(static_cast<float>(limit)) - 1 : INT32_MIN;
}

FloatTiles::FloatTiles(const Index& index)
    : index_(index),
      layout_{index.kernels().tile_rows, index.columns()},
      capacity_(round_up(divide_up(kTileBytes, 4 * index.columns()), layout_.tile_rows)) {}

Tiles FloatTiles::pack(int64_t begin, int64_t end, Index::Scratch& scratch) {
  if (words_.empty()) words_ = Buffer<int32_t>(capacity_ * index_.columns());
  const int64_t tiles = divide_up(end - begin, layout_.tile_rows);
  for (int64_t i = 0; i < tiles * layout_.tile_rows; ++i) {
    // The last tile is filled up with the last row.
    if (begin + i < end) {
      index_.prefetch(std::min(begin + i + index_.lookahead(), end - 1));
      index_.read(begin + i, scratch.values.data(), scratch);
      to_floats(index_, scratch.values.data(), row_);
    }
    layout_.put(row_.data(), i, words_.data());
  }
  return {words_.data(), nullptr, index_.columns(), 0, begin, tiles};
}

}  // namespace fastml
