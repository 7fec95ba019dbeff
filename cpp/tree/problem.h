// What to grow a tree from, and how. docs/trees.md has the map. The words:
//
//   rank         a value's place among its column's distinct values; a missing value comes last
//   bin          the samples of one rank, or with `max_bins` of neighbouring values that share one
//   sample       a training row in a node, or in C4.5 a fraction of one
//   order        a node's samples, listed by their ranks in one column
//   step         all of a node's samples of one rank; a cut lies between two steps
//   sums         each class's weight or, in regression, the weight and each weighted target
//   accumulator  a criterion's running statistics of the samples on one side of a cut
//   gain         the decrease in impurity times weight that a split brings
#pragma once

#include <cstdint>
#include <span>

namespace fastml::tree {

class RankedColumns;
struct Kernels;

enum class LearnerKind { kCart, kRandomCart, kId3, kC45 };
enum class Criterion { kGini, kEntropy, kSquaredError, kAbsoluteError, kPoisson };

inline constexpr int64_t kNoLimit = INT64_MAX;

struct Options {
  LearnerKind learner = LearnerKind::kCart;
  Criterion criterion = Criterion::kGini;
  int64_t max_depth = kNoLimit, max_leaves = kNoLimit;
  // With a limit, even one of all the columns, each node draws them in a random order.
  int64_t max_features = kNoLimit;
  int64_t min_samples_split = 2, min_samples_leaf = 1;
  double min_leaf_weight = 0;  // C4.5's M
  double min_gain = 0;
  double category_penalty = 1;  // multiplies what chance would gain; see split/chance.h
  // Empty, or for each column 1 if the prediction may only rise with it, and -1 if only fall.
  std::span<const int8_t> monotonic;
  uint64_t seed = 0;
};

struct Problem {
  const RankedColumns& data;
  const Kernels& kernels;
  // One of these has `n_outputs` entries for each row. No two outputs share a class's number.
  std::span<const int32_t> labels;
  std::span<const double> targets;
  int32_t n_outputs = 1, n_classes = 0;
  std::span<const double> weights;  // may be empty; a row of weight zero plays no part
  Options options;
};

// CART and ID3 take two gains as tied if they differ by less than this share of the node's scale.
inline constexpr double kTieTolerance = 1e-11;
// C4.5 compares gains and weights with this absolute tolerance.
inline constexpr double kC45Tolerance = 1e-6;

}  // namespace fastml::tree
