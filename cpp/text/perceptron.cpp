#include "text/perceptron.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/random.h"

namespace fastml::text {
namespace {

constexpr int kMeanUnit = 64;
constexpr double kLeastMean = 0.3;

}  // namespace

Table::Table(TableShape shape) : shape(shape), cells(shape.cells()) {
  std::fill_n(cells.data(), cells.size(), 0);
}

Perceptron::Perceptron(TableShape shape, const Schedule& schedule)
    : table_(shape), timed_changes_(shape.cells()), schedule_(schedule) {
  std::fill_n(timed_changes_.data(), timed_changes_.size(), 0);
}

void Perceptron::update(int64_t row, int label, int change) {
  const int64_t cell = row * table_.shape.width() + label;
  if (std::abs(table_.cells[cell] + change) > kMaxWeight) return;
  table_.cells[cell] += change;
  timed_changes_[cell] += step_ * change;
}

Weights Perceptron::weights() const {
  const uint32_t salt = hashed(schedule_.seed, step_) | 1;
  return {table_.shape, table_.cells.data(), uint32_t(schedule_.dropout) << 24, salt};
}

void Perceptron::update(std::span<const Feature> features, int label, int change) {
  const Weights now = weights();
  for (Feature feature : features) {
    if (const int64_t row = now.row_of(feature); row != now.shape.blank_row()) {
      update(row, label, change);
    }
  }
}

Buffer<int16_t> Perceptron::train(std::vector<int64_t> examples,
                                  const std::function<void(int64_t)>& learn) {
  if (int64_t(examples.size()) * schedule_.epochs > kMaxSteps) {
    throw std::invalid_argument("there are too many sentences to train on");
  }
  uint64_t random = schedule_.seed;
  for (int epoch = 0; epoch < schedule_.epochs; ++epoch) {
    for (size_t i = 1; i < examples.size(); ++i) {
      std::swap(examples[i], examples[next_random(random) % (i + 1)]);
    }
    for (int64_t example : examples) {
      learn(example);
      ++step_;
    }
  }
  const double scale = double(kMeanUnit) / std::max(step_, 1u);
  Buffer<int16_t> means(table_.cells.size());
  for (int64_t i = 0; i < means.size(); ++i) {
    means[i] = scale * int32_t(step_ * table_.cells[i] - timed_changes_[i]);
  }
  return means;
}

Table quantized(TableShape shape, std::span<const Buffer<int16_t>> means) {
  std::vector<int32_t> sums(shape.cells());
  for (const Buffer<int16_t>& each : means) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += each[i];
  }
  int largest = 1;
  for (int sum : sums) largest = std::max(largest, std::abs(sum));
  const float scale = float(kMaxWeight) / largest;
  const int least = kLeastMean * kMeanUnit * means.size();
  Table table(shape);
  int8_t* const cells = table.cells.data();
  for (int64_t i = 0, size = sums.size(); i < size; ++i) {
    cells[i] = std::abs(sums[i]) < least ? 0 : int(sums[i] * scale + 128.5f) - 128;
  }
  return table;
}

}  // namespace fastml::text
