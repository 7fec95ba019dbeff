#include "text/sequences.h"

#include <algorithm>

namespace fastml::text {
namespace {

// Lower than any sum of a place's weights, yet far from overflow.
constexpr int16_t kBanned = -16000;
static_assert(2 * (Sequence::kMaxFeatures + 8) * kMaxWeight < -kBanned);

// `kCount` is 4 for rows of that width, and otherwise 8.
template <int kCount>
void score_places(const Weights weights, const Sequence& sequence, int vectors, Scores* scores) {
  constexpr int kAhead = 2;
  const int width = weights.shape.width();
  // Each place's rows are found, and fetched, a few places before they are added.
  int64_t cells[kAhead + 1][Sequence::kMaxFeatures];
  for (int64_t place = -kAhead; place < sequence.size(); ++place) {
    if (const int64_t ahead = place + kAhead; ahead < sequence.size()) {
      int64_t* cell = cells[ahead % (kAhead + 1)];
      for (Feature feature : sequence.features(ahead)) {
        *cell = weights.row_of(feature) * width;
        __builtin_prefetch(weights.cells + *cell);
        if (kCount > 4 && width > kCacheLine)
          __builtin_prefetch(weights.cells + *cell + kCacheLine);
        ++cell;
      }
    }
    if (place < 0) continue;
    const std::span rows(cells[place % (kAhead + 1)], sequence.features(place).size());
    int i = 0;
    for (; kCount > 4 && i + 2 <= vectors; i += 2) {
      Scores low = {}, high = {};
      for (int64_t row : rows) {
        low += weights.load<kCount>(row + i * kLanes);
        high += weights.load<kCount>(row + i * kLanes + kLanes);
      }
      *scores++ = low;
      *scores++ = high;
    }
    if (i < vectors) {
      Scores sum = {};
      for (int64_t row : rows) sum += weights.load<kCount>(row + i * kLanes);
      *scores++ = sum;
    }
  }
}

Scores larger(Scores a, Scores b) { return a > b ? a : b; }

int16_t largest(Scores scores) {
  scores = larger(scores, __builtin_shufflevector(scores, scores, 4, 5, 6, 7, 0, 1, 2, 3));
  scores = larger(scores, __builtin_shufflevector(scores, scores, 2, 3, 0, 1, 6, 7, 4, 5));
  return std::max(scores[0], scores[1]);
}

}  // namespace

void Viterbi::score(const Weights& weights, const Sequence& sequence) {
  vectors_ = divide_up(weights.shape.labels, kLanes);
  scores_.resize(sequence.size() * vectors_);
  (weights.shape.width() == 4 ? score_places<4> : score_places<8>)(weights, sequence, vectors_,
                                                                   scores_.data());
}

// Adds to each label's score that of the best way to reach it. The ways are taken relative to the
// best of their place, so that scores stay in 16 bits however long the sequence is.
void Viterbi::forward(const Weights& weights, std::span<const uint8_t> bans) {
  const int labels = weights.shape.labels, width = weights.shape.width();
  transitions_.resize((labels + 1) * vectors_);
  Scores highest = {}, lowest = {};
  for (int row = 0; row <= labels; ++row) {
    for (int i = 0; i < vectors_; ++i) {
      const int64_t cell = row * width + i * kLanes;
      const Scores loaded = width == 4 ? weights.load<4>(cell) : weights.load<8>(cell);
      transitions_[row * vectors_ + i] = loaded;
      highest = larger(highest, loaded);
      lowest = larger(lowest, -loaded);
    }
  }
  // A label further behind than this cannot be on the best path, whatever follows it.
  const int spread = largest(highest) + largest(lowest);
  const Scores is_padding =
      Scores{0, 1, 2, 3, 4, 5, 6, 7} >= int16_t(labels - (vectors_ - 1) * kLanes);

  ways_.assign(1, {int16_t(labels), 0});
  way_starts_.assign(1, 0);
  Scores* scores = scores_.data();
  for (uint8_t ban : bans) {
    Scores reach[kMaxLabels / kLanes];
    std::fill_n(reach, vectors_, Scores{} + kBanned);
    for (Way way : std::span(ways_).subspan(way_starts_.back())) {
      const Scores* const row = &transitions_[way.label * vectors_];
      for (int i = 0; i < vectors_; ++i) reach[i] = larger(reach[i], row[i] + way.lead);
    }
    for (int i = 0; i < vectors_; ++i) scores[i] += reach[i];
    scores[0] = (Scores{1, 2, 4, 8} & ban) != 0 ? kBanned : scores[0];
    scores[vectors_ - 1] = is_padding ? kBanned : scores[vectors_ - 1];
    Scores highs = scores[0];
    for (int i = 1; i < vectors_; ++i) highs = larger(highs, scores[i]);
    const int16_t best = largest(highs);

    way_starts_.push_back(ways_.size());
    for (int i = 0; i < vectors_; ++i) {
      using Flags = int8_t __attribute__((vector_size(kLanes)));
      const Scores leads = scores[i] - best;
      const Flags is_near = __builtin_convertvector(leads >= int16_t(-spread), Flags);
      for (auto bits = std::bit_cast<uint64_t>(is_near) & 0x0101010101010101; bits;
           bits &= bits - 1) {
        const int lane = std::countr_zero(bits) / 8;
        ways_.push_back({int16_t(i * kLanes + lane), leads[lane]});
      }
    }
    scores += vectors_;
  }
}

void Viterbi::search(const Weights& weights, const Sequence& sequence) {
  forward(weights, sequence.bans);
  const int width = weights.shape.width();
  labels_.resize(sequence.size());
  size_t end = ways_.size();
  for (int64_t place = sequence.size() - 1; place >= 0; --place) {
    const bool is_last = place + 1 == sequence.size();
    const size_t start = way_starts_[place + 1];
    // A key holds the score above the label, so that the greatest key names the winner.
    int best = INT32_MIN;
    for (Way way : std::span(ways_).subspan(start, end - start)) {
      const int onward = is_last ? 0 : weights.cells[way.label * width + labels_[place + 1]];
      best = std::max(best, (way.lead + onward) * kMaxLabels - way.label);
    }
    labels_[place] = -best & (kMaxLabels - 1);
    end = start;
  }
}

const Labels& Viterbi::decode(const Weights& weights, const Sequence& sequence) {
  score(weights, sequence);
  search(weights, sequence);
  return labels_;
}

void Viterbi::learn(Perceptron& perceptron, const Sequence& sequence,
                    std::span<const int32_t> gold) {
  // Here dropout thins only the updates, which scores better than also decoding without them.
  Weights weights = perceptron.weights();
  weights.dropout = 0;
  score(weights, sequence);
  for (int64_t place = 0; place < sequence.size(); ++place) {
    scores_[place * vectors_ + gold[place] / kLanes][gold[place] % kLanes] -= perceptron.margin();
  }
  search(weights, sequence);

  int gold_before = weights.shape.labels, found_before = gold_before;
  for (int64_t place = 0; place < sequence.size(); ++place) {
    const int found = labels_[place];
    if (found != gold[place]) {
      perceptron.update(sequence.features(place), gold[place], 1);
      perceptron.update(sequence.features(place), found, -1);
    }
    if (found != gold[place] || found_before != gold_before) {
      perceptron.update(gold_before, gold[place], 1);
      perceptron.update(found_before, found, -1);
    }
    gold_before = gold[place];
    found_before = found;
  }
}

}  // namespace fastml::text
