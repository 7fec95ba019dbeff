// The order in which a node draws its columns. It depends on the node's seed and the width alone.
#pragma once

#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include "core/random.h"
#include "tree/data/keys.h"

namespace fastml::tree {

// A keyed permutation of the numbers of so many bits, which can be run both ways.
class Permutation {
 public:
  Permutation() = default;
  Permutation(int bits, uint64_t seed) : mask_((uint64_t{1} << bits) - 1), shift_((bits + 1) / 2) {
    for (uint32_t& key : keys_) key = next_random(seed);
  }

  uint32_t at(uint32_t place) const {
    for (uint32_t key : keys_) place = folded((place + key) * kFactor & mask_);
    return place;
  }
  uint32_t place_of(uint32_t number) const {
    for (int i = kRounds - 1; i >= 0; --i) number = (folded(number) * kInverse - keys_[i]) & mask_;
    return number;
  }

 private:
  static constexpr int kRounds = 3;
  static constexpr uint32_t kFactor = 0x9E3779B1, kInverse = 0x0E8B2F51;
  static_assert(kFactor * kInverse == 1);

  // It undoes itself.
  uint32_t folded(uint32_t x) const { return x ^ x >> shift_; }

  uint32_t mask_ = 0, keys_[kRounds] = {};
  int shift_ = 0;
};

// Few columns are shuffled by swaps. Many follow a Permutation, by which a sparse node sorts its
// own few columns without a pass over the others.
class ColumnOrder {
 public:
  static constexpr int32_t kEnd = -1;

  void start(int64_t width, bool is_random, uint64_t seed) {
    width_ = width;
    state_ = seed;
    place_ = 0;
    kind_ = !is_random ? Kind::kRising : width <= kMaxSwapped ? Kind::kSwapped : Kind::kPermuted;
    if (kind_ == Kind::kPermuted) permutation_ = Permutation(bits(), seed);
    if (kind_ != Kind::kSwapped) return;
    // Undoing the last node's swaps costs less than listing every column again.
    for (; !swaps_.empty(); swaps_.pop_back())
      std::swap(columns_[swaps_.size() - 1], columns_[swaps_.back()]);
    if (!columns_.empty()) return;
    columns_.resize(width);
    std::iota(columns_.begin(), columns_.end(), 0);
  }

  // Says that no other column varies. Call it right after start().
  void keep_to(std::span<const int32_t> columns) {
    if (kind_ == Kind::kSwapped) return;
    const size_t count = columns.size();
    Keyed* keyed = keyed_.for_at_least(2 * count + 1);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t j = columns[i];
      keyed[i] = {j, kind_ == Kind::kRising ? j : permutation_.place_of(j)};
    }
    listed_ = {sort_by_key(keyed, keyed + count, count, bits()), count};
    kind_ = Kind::kListed;
  }

  int32_t next() {
    switch (kind_) {
      case Kind::kRising:
        return place_ < width_ ? place_++ : kEnd;
      case Kind::kSwapped:
        if (place_ == width_) return kEnd;
        swaps_.push_back(place_ + ((next_random(state_) >> 32) * (width_ - place_) >> 32));
        std::swap(columns_[place_], columns_[swaps_.back()]);
        return columns_[place_++];
      case Kind::kPermuted:
        while (place_ >> bits() == 0) {
          if (const uint32_t j = permutation_.at(place_++); j < width_) return j;
        }
        return kEnd;
      default:
        return place_ < listed_.size() ? listed_[place_++].index : kEnd;
    }
  }

 private:
  enum class Kind { kRising, kSwapped, kPermuted, kListed };
  static constexpr int64_t kMaxSwapped = 1024;

  int bits() const { return std::bit_width(width_ - 1); }

  Kind kind_ = Kind::kRising;
  uint64_t width_ = 0, place_ = 0, state_ = 0;
  std::vector<int32_t> columns_, swaps_;
  Permutation permutation_;
  Scratch<Keyed> keyed_;
  std::span<const Keyed> listed_;
};

}  // namespace fastml::tree
