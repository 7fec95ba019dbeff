// The criteria. Each is a side: it takes cases one at a time, or a histogram bin at once, and has a
// value. The score of a split is the sum of its sides' values, and is higher the purer they are.
//
// Sides only ever grow. Taking cases away instead would cancel when weights differ widely.
#pragma once

#include <algorithm>
#include <cmath>
#include <queue>
#include <vector>

#include "tree/node.h"

namespace fastml::tree {

// x * log2(x), from a table for small whole numbers.
class XLogX {
 public:
  explicit XLogX(int64_t largest) : table_(std::min<int64_t>(largest, 1 << 20) + 1) {
    for (size_t i = 1; i < table_.size(); ++i) table_[i] = i * std::log2(i);
  }

  double operator()(double x) const {
    const int64_t whole = std::min(x, 1e18);
    return whole == x && whole < std::ssize(table_) ? table_[whole] : x * std::log2(x);
  }

 private:
  std::vector<double> table_;
};

// What a side is made from. `memory` has room for two numbers a class.
struct SideContext {
  Labels labels;
  double* memory;
  const XLogX& xlogx;
};

// A bin holds a weight for each class or, in regression, a weight and a weighted sum of targets.
// key(c) is what CART orders categories by.

// Two classes fit in registers.
struct TwoClassGini {
  static constexpr bool kTakesBins = true;
  explicit TwoClassGini(const SideContext& context) : labels(context.labels) {}

  void add(uint32_t i) {
    weight += labels.weight(i);
    second += labels.weight(i) * labels.classes[i];
  }
  void add_bin(const double* bin) { weight += bin[0] + bin[1], second += bin[1]; }
  double value() const {
    return ((weight - second) * (weight - second) + second * second) / weight;
  }
  double key(int c) const { return (c ? second : weight - second) / weight; }

  Labels labels;
  double weight = 0, second = 0;
};

struct Gini {
  static constexpr bool kTakesBins = true;
  explicit Gini(const SideContext& context) : labels(context.labels), by_class(context.memory) {
    std::fill_n(by_class, labels.n_classes, 0);
  }

  void add(uint32_t i) {
    const double added = labels.weight(i), before = by_class[labels.classes[i]];
    by_class[labels.classes[i]] = before + added;
    squares += added * (2 * before + added);
    weight += added;
  }
  void add_bin(const double* bin) {
    double sum = 0, sum_of_squares = 0;
    for (int c = 0; c < labels.n_classes; ++c) {
      const double total = by_class[c] += bin[c];
      sum += total;
      sum_of_squares += total * total;
    }
    weight = sum, squares = sum_of_squares;
  }
  double value() const { return squares / weight; }
  double key(int c) const { return by_class[c] / weight; }

  Labels labels;
  double* by_class;
  double weight = 0, squares = 0;
};

struct Entropy {
  static constexpr bool kTakesBins = true;
  explicit Entropy(const SideContext& context)
      : labels(context.labels),
        xlogx(context.xlogx),
        by_class(context.memory),
        terms(by_class + labels.n_classes) {
    std::fill_n(by_class, 2 * labels.n_classes, 0);
  }

  void add(uint32_t i) { add_to_class(labels.classes[i], labels.weight(i)); }
  void add_bin(const double* bin) {
    for (int c = 0; c < labels.n_classes; ++c) {
      if (bin[c] > 0) add_to_class(c, bin[c]);
    }
  }
  void add_to_class(int c, double added) {
    const double term = xlogx(by_class[c] += added);
    sum_of_terms += term - terms[c];
    terms[c] = term;
    weight += added;
  }
  double value() const { return sum_of_terms - xlogx(weight); }
  double key(int c) const { return by_class[c] / weight; }

  Labels labels;
  const XLogX& xlogx;
  double *by_class, *terms;
  double weight = 0, sum_of_terms = 0;
};

struct SquaredError {
  static constexpr bool kTakesBins = true;
  explicit SquaredError(const SideContext& context) : labels(context.labels) {}

  void add(uint32_t i) { weight += labels.weight(i), sum += labels.weight(i) * labels.target(i); }
  void add_bin(const double* bin) { weight += bin[0], sum += bin[1]; }
  double value() const { return sum * sum / weight; }
  double key(int) const { return sum / weight; }

  Labels labels;
  double weight = 0, sum = 0;
};

struct Poisson : SquaredError {
  using SquaredError::SquaredError;

  // A side of zeros would predict 0, which Poisson's loss forbids.
  double value() const { return sum > 0 ? sum * std::log(sum / weight) : -INFINITY; }
};

// Two heaps meet at the weighted median, which tops the lower one.
struct AbsoluteError {
  static constexpr bool kTakesBins = false;
  explicit AbsoluteError(const SideContext& context) : labels(context.labels) {}

  // Of (target, weight). The upper half holds its targets negated.
  struct Half {
    void push(double target, double added) {
      heap.emplace(target, added);
      weight += added, sum += added * target;
    }
    void give_top_to(Half& other) {
      const auto [target, moved] = heap.top();
      heap.pop();
      weight -= moved, sum -= moved * target;
      other.push(-target, moved);
    }
    std::priority_queue<std::pair<double, double>> heap;
    double weight = 0, sum = 0;
  };

  void add(uint32_t i) {
    const double target = labels.target(i);
    weight += labels.weight(i);
    if (lower.heap.empty() || target <= median()) {
      lower.push(target, labels.weight(i));
    } else {
      upper.push(-target, labels.weight(i));
    }
    while (!upper.heap.empty() && 2 * lower.weight < weight) upper.give_top_to(lower);
    while (lower.heap.size() > 1 && 2 * (lower.weight - lower.heap.top().second) >= weight) {
      lower.give_top_to(upper);
    }
  }
  double median() const { return lower.heap.top().first; }
  double value() const { return lower.sum + upper.sum + median() * (upper.weight - lower.weight); }
  // As for a leaf: midway between two targets where half of the weight lies on each side.
  double key(int) const {
    const bool is_even = !upper.heap.empty() && lower.weight <= weight * (0.5 + kTieTolerance);
    return is_even ? (median() - upper.heap.top().first) / 2 : median();
  }

  Labels labels;
  Half lower, upper;
  double weight = 0;
};

}  // namespace fastml::tree
