// From float64 values to what the screens read, with a measure of how far rounding moved them.
#pragma once

#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

inline double clip(double x, double low, double high) { return lesser(greater(x, low), high); }

inline void locate(const QuantizerView& quantizer, const double* __restrict values,
                   int32_t* __restrict coordinates) {
  const double *origin = quantizer.origin, *scale = quantizer.scale, top = quantizer.top;
  if (quantizer.is_hashed) {
    // Equal values get equal codes, which is all that a count of mismatches needs.
    for (int64_t j = 0, columns = quantizer.columns; j < columns; ++j) {
      const uint64_t bits = std::bit_cast<uint64_t>(values[j] + 0.0);
      coordinates[j] = (uint32_t(bits ^ bits >> 32) * 0x9E3779B1 >> 24) * kPartsPerStep;
    }
    return;
  }
  for (int64_t j = 0, columns = quantizer.columns; j < columns; ++j) {
    const double steps = clip((values[j] - origin[j]) * scale[j], 0.0, top);
    coordinates[j] = static_cast<int32_t>(steps * kPartsPerStep + 0.5);
  }
}

inline bool is_grid_point(const QuantizerView& quantizer, const double* values,
                          const int32_t* coordinates) {
  int64_t is_off = 0;
  for (int64_t j = 0; j < quantizer.columns; ++j) {
    is_off |= quantizer.origin[j] + coordinates[j] / kPartsPerStep != values[j];
  }
  return !is_off;
}

template <Norm kNorm>
inline RoundedRow round_row_in(const QuantizerView& quantizer,
                               const int32_t* __restrict coordinates, uint8_t* __restrict codes) {
  const int32_t *zero_point = quantizer.zero_point, *middle = quantizer.middle;
  uint32_t norm = 0, residual = 0, extent = 0;
  for (int64_t j = 0, columns = quantizer.columns; j < columns; ++j) {
    const int32_t code = uint32_t(coordinates[j] + kPartsPerStep / 2) / kPartsPerStep;
    const int32_t error = coordinates[j] - code * kPartsPerStep;
    codes[j] = code;
    if constexpr (kNorm == Norm::kL2) {
      norm += (code - zero_point[j]) * (code - zero_point[j]);
      residual += error * error;
    } else if constexpr (kNorm == Norm::kDot) {
      norm += 2 * (kZeroCode - zero_point[j]) * code;
      residual += error * error;
      extent += (code - middle[j]) * (code - middle[j]);
    } else {
      norm += code;
      const uint32_t gap = std::abs(error);
      residual = kNorm == Norm::kMax ? std::max(residual, gap) : residual + gap;
    }
  }
  return {static_cast<int32_t>(norm), residual, extent};
}

inline RoundedRow round_row(const QuantizerView& quantizer, const int32_t* coordinates,
                            uint8_t* codes) {
  if (quantizer.norm == Norm::kL2) return round_row_in<Norm::kL2>(quantizer, coordinates, codes);
  if (quantizer.norm == Norm::kDot) return round_row_in<Norm::kDot>(quantizer, coordinates, codes);
  if (quantizer.norm == Norm::kMax) return round_row_in<Norm::kMax>(quantizer, coordinates, codes);
  return round_row_in<Norm::kL1>(quantizer, coordinates, codes);
}

inline void decode(const QuantizerView& quantizer, const uint8_t* codes,
                   double* __restrict values) {
  for (int64_t j = 0; j < quantizer.columns; ++j) values[j] = quantizer.origin[j] + codes[j];
}

// A run of a query's coordinates, less their zero points, as `multiplier` times small factors. Its
// loops have a fixed length and are not unrolled first, so that the compiler vectorises them.
template <int kColumns>
struct Run {
  int32_t parts[kColumns] = {};
  int32_t factors[kColumns];
  int32_t multiplier = 1;

  void round() {
    const float scale = 1.0f / (kPartsPerStep * multiplier);
#pragma GCC unroll 1
    for (int j = 0; j < kColumns; ++j) {
      factors[j] = static_cast<int32_t>(parts[j] * scale + 256.5f) - 256;
    }
  }

  // The sum of f(value) over the columns that feed one half of a lane.
  template <class Function>
  static int32_t sum_half(const int32_t* values, int half, Function f) {
    int32_t sum = 0;
#pragma GCC unroll 1
    for (int j = 0; j < kColumns; ++j) sum += f(values[j]) & -int32_t((j >> 1 & 1) == half);
    return sum;
  }

  // The largest share of its limit that a pair of factors, or a half's sum of them, would take.
  static float load(const int32_t* values) {
    const auto magnitude = [](int32_t x) { return std::abs(x); };
    int32_t largest = 0;
#pragma GCC unroll 1
    for (int j = 0; j < kColumns; j += 2) {
      const int32_t a = values[j], b = values[j + 1];
      largest = std::max({largest, std::abs(a), std::abs(b), std::abs(a + b)});
    }
    const float sum = std::max(sum_half(values, 0, magnitude), sum_half(values, 1, magnitude));
    return std::max(sum / HalfSumScore<Simd>::kFactorBudget, float(largest) / Simd::kHighestFactor);
  }

  void round_within_budget() {
    multiplier = std::max(1, static_cast<int>(load(parts) / kPartsPerStep + 0.95f));
    for (round(); load(factors) > 1; round()) ++multiplier;
  }

  // The start that keeps a half's sum in a signed 16-bit range for every row.
  int32_t start_of_half(int half) const {
    return INT16_MIN - 255 * sum_half(factors, half, [](int32_t x) { return std::min(x, 0); });
  }
};

inline int64_t query_words(const QuantizerView& quantizer) {
  return divide_up(quantizer.columns, 4) +
         2 * divide_up(quantizer.columns, 4 * quantizer.run_words);
}

// Writes a query's bytes for the screen and, with half sums, the header of each run after them.
// kColumns is at least the length of a run.
template <int kColumns>
RoundedQuery round_in_runs(const QuantizerView quantizer, const int32_t* coordinates,
                           int32_t* words) {
  const auto pair = [](int32_t low, int32_t high) { return (low & 0xFFFF) | high << 16; };
  const int64_t words_per_row = divide_up(quantizer.columns, 4);
  words[words_per_row - 1] = 0;
  const bool is_dot = quantizer.norm == Norm::kDot;
  const int32_t* middle = quantizer.middle;
  uint8_t* __restrict bytes = reinterpret_cast<uint8_t*>(words);
  int32_t* header = words + words_per_row;
  RoundedQuery query = {0, 0};
  for (int64_t first = 0; first < quantizer.columns; first += 4 * quantizer.run_words) {
    const int count = std::min<int64_t>(4 * quantizer.run_words, quantizer.columns - first);
    const int32_t* zero_point = quantizer.zero_point + first;
    Run<kColumns> run;
#pragma GCC unroll 1
    for (int j = 0; j < count; ++j)
      run.parts[j] = coordinates[first + j] - zero_point[j] * kPartsPerStep;
    if constexpr (kHasHalfSums) {
      run.round_within_budget();
      const int32_t low = run.start_of_half(0), high = run.start_of_half(1);
      *header++ = pair(low, high);
      *header++ = pair(run.multiplier, run.multiplier);
      query.offset += 2 * run.multiplier * (low + high);
    } else {
      run.round();
    }
    int32_t offset = 0, residual = 0;
#pragma GCC unroll 1
    for (int j = 0; j < count; ++j) {
      const int32_t steps = run.factors[j] * run.multiplier;
      const int32_t error = run.parts[j] - steps * kPartsPerStep;
      bytes[first + j] = run.factors[j];
      offset += is_dot ? 2 * (steps + zero_point[j] - kZeroCode) * middle[first + j]
                       : steps * (steps + 2 * zero_point[j]);
      residual += error * error;
    }
    query.offset += offset;
    query.residual += residual;
  }
  return query;
}

inline RoundedQuery round_query(const QuantizerView& quantizer, const int32_t* coordinates,
                                int32_t* words) {
  const int64_t longest = std::min<int64_t>(4 * quantizer.run_words, quantizer.columns);
  if (longest <= 16) return round_in_runs<16>(quantizer, coordinates, words);
  if (longest <= 32) return round_in_runs<32>(quantizer, coordinates, words);
  return round_in_runs<4 * kLongestRun>(quantizer, coordinates, words);
}

inline RoundedQuery round_finely(const QuantizerView& quantizer, const int32_t* coordinates,
                                 int16_t* __restrict factors) {
  constexpr int kParts = kPartsPerStep / kFinePartsPerStep;
  const int32_t* zero_point = quantizer.zero_point;
  int64_t offset = 0;
  int32_t residual = 0;
  const auto factor = [&](int64_t j) {
    const int32_t fine = uint32_t(coordinates[j] + kParts / 2) / kParts;
    const int32_t zero = zero_point[j] * kFinePartsPerStep, error = coordinates[j] - fine * kParts;
    offset += fine * fine - zero * zero;
    residual += error * error;
    return fine - zero;
  };
  const int64_t columns = quantizer.columns, first_odd = round_up(columns, kWidestVector) / 2;
  for (int64_t pair = 0; pair < columns / 2; ++pair) {
    factors[pair] = factor(2 * pair);
    factors[first_odd + pair] = factor(2 * pair + 1);
  }
  if (columns % 2) factors[columns / 2] = factor(columns - 1);
  return {offset, residual};
}

// Unlike clip(), this lets a missing value through.
inline float to_float(double value, double centre, double scale) {
  const float steps = (value - centre) * scale;
  return std::clamp(steps, -1e30f, 1e30f);
}

inline void to_floats(const double* __restrict values, const double* centre, const double* scale,
                      int64_t columns, float* __restrict floats) {
  for (int64_t j = 0; j < columns; ++j) floats[j] = to_float(values[j], centre[j], scale[j]);
}

}  // namespace fastml::neighbors::FASTML_TIER
