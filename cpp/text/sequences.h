// Labelling a sequence: Viterbi's search, and the structured perceptron's update (Collins, 2002).
#pragma once

#include <span>
#include <vector>

#include "text/perceptron.h"

namespace fastml::text {

using Labels = std::vector<int32_t>;

// The features of each place in a sequence.
class Sequence {
 public:
  static constexpr int kMaxFeatures = 52;

  // `write(place, add)` calls `add` equally often at every place.
  void fill(int64_t size, auto write) {
    bans.assign(size, 0);
    features_.resize(size * kMaxFeatures);
    for (int64_t place = 0; place < size; ++place) {
      FeatureWriter add(&features_[place * kMaxFeatures]);
      write(place, add);
      count_ = add.count();
    }
  }

  int64_t size() const { return bans.size(); }
  std::span<const Feature> features(int64_t place) const {
    return {&features_[place * kMaxFeatures], count_};
  }

  // For each place, a bit for each of the first four labels that it may not take.
  std::vector<uint8_t> bans;

 private:
  std::vector<Feature> features_;
  size_t count_ = 0;
};

// Holds one thread's scratch memory.
class Viterbi {
 public:
  // The labels of the highest score. In a tie the lower label wins, from the last place backwards.
  const Labels& decode(const Weights& weights, const Sequence& sequence);

  // Decodes with the gold labels set back by the margin, and updates where the two differ.
  void learn(Perceptron& perceptron, const Sequence& sequence, std::span<const int32_t> gold);

 private:
  // A label that may be on the best path, and its score less the best of its place.
  struct Way {
    int16_t label, lead;
  };

  void score(const Weights& weights, const Sequence& sequence);
  void forward(const Weights& weights, std::span<const uint8_t> bans);
  void search(const Weights& weights, const Sequence& sequence);

  int vectors_ = 0;  // in a row of scores
  std::vector<Scores> scores_, transitions_;
  std::vector<Way> ways_;  // those of the start, and then of each place
  std::vector<size_t> way_starts_;
  Labels labels_;
};

}  // namespace fastml::text
