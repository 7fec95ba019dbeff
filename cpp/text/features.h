// Hashed features. A saved model's weights are found by these hashes, so a change to them, or to
// any task's list of features, needs a new version of the model file.
#pragma once

#include <cstdint>

namespace fastml::text {

using Feature = uint32_t;

inline constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// Folds values into a hash, whose high bits are the good ones.
constexpr uint64_t mixed(uint64_t hash, auto... values) {
  ((hash = (hash ^ uint64_t(values)) * kGoldenRatio), ...);
  return hash;
}

// A hash to be used as a value in other hashes.
constexpr uint32_t hashed(auto... values) { return mixed(kGoldenRatio, values...) >> 32; }

// Writes a feature for each call. Each call has its own seed, so equal values give other features.
class FeatureWriter {
 public:
  explicit FeatureWriter(Feature* out, int first_seed = 0) : out_(out), first_seed_(first_seed) {}

  [[gnu::always_inline]] void operator()(auto... values) {
    out_[count_] = mixed((first_seed_ + count_ + 1) * 0xD1B54A32D192ED03, values...) >> 32;
    ++count_;
  }
  int count() const { return count_; }

 private:
  Feature* out_;
  int first_seed_, count_ = 0;
};

}  // namespace fastml::text
