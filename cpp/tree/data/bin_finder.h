// Ranks a column of few values without sorting it.
#pragma once

#include <array>

#include "tree/data/keys.h"
#include "tree/data/ranked_columns.h"

namespace fastml::tree {

// Numbers the values in the order that they appear, until there are too many.
class BinFinder {
 public:
  explicit BinFinder(int64_t max_bins) : max_bins_(max_bins) {}

  bool has_overflowed() const { return count_ > max_bins_; }

  uint8_t bin_of(double value) {
    const uint64_t bits = std::bit_cast<uint64_t>(value), wanted = ~bits;
    for (size_t slot = bits * 0x9E3779B97F4A7C15 >> 54;; slot = (slot + 1) % kSlots) {
      if (inverted_bits_[slot] == wanted && wanted != 0) return bins_[slot];
      if (inverted_bits_[slot] != 0) continue;
      // NaN and zero have several spellings, which share a bin.
      const auto is_same = [=](double x) { return x == value || (x != x && value != value); };
      const int bin =
          std::find_if(values_.data(), values_.data() + count_, is_same) - values_.data();
      if (bin == count_) values_[count_++] = value + 0.0;
      if (++spellings_ < kSlots / 2) {
        inverted_bits_[slot] = wanted;
        bins_[slot] = bin;
      }
      return bin;
    }
  }

  // Describes the column, and turns the bins in its bytes into ranks. Throws BadValue.
  void finish(Column& column) const {
    const std::span<const double> values(values_.data(), count_);
    for (double value : values) {
      check_value(value);
      if (value == value) column.lows.push_back(value);
    }
    std::ranges::sort(column.lows);
    column.missing_rank = column.lows.size();
    column.has_missing = column.lows.size() < values.size();
    std::array<uint8_t, kMaxNarrowRanks> rank_of;
    std::ranges::transform(values, rank_of.begin(), [&](double value) -> int64_t {
      if (value != value) return column.missing_rank;
      return std::ranges::lower_bound(column.lows, value) - column.lows.begin();
    });
    for (uint8_t& bin : std::span(column.bytes.data(), column.bytes.size())) bin = rank_of[bin];
  }

 private:
  static constexpr int kSlots = 1024;
  std::array<uint64_t, kSlots> inverted_bits_ = {};
  std::array<uint8_t, kSlots> bins_;
  std::array<double, kMaxNarrowRanks + 1> values_;
  int max_bins_, count_ = 0;
  int64_t spellings_ = 0;
};

}  // namespace fastml::tree
