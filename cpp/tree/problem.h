// What to grow a tree from, and how.
//
// Words used in this folder:
//   case    a training row, or in C4.5 a fraction of one
//   rank    a value's place among its column's distinct values; a missing value comes last
//   side    the running statistics of the cases on one side of a cut
//   step    the unit of a scan: one case, or all the cases of one rank
#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.h"

namespace fastml::tree {

enum class Learner { kCart, kId3, kC45 };
enum class Criterion { kGini, kEntropy, kSquaredError, kAbsoluteError, kPoisson };

struct Options {
  Learner learner = Learner::kCart;
  Criterion criterion = Criterion::kGini;
  int64_t max_depth = INT64_MAX, max_leaves = INT64_MAX, max_features = INT64_MAX;
  int64_t min_cases_to_split = 2, min_leaf_cases = 1;
  double min_leaf_weight = 0;  // C4.5's M
  double min_decrease = 0;     // of impurity times weight
  uint64_t seed = 0;
};

struct Problem {
  MatrixView cells;                       // NaN is missing
  std::span<const int32_t> n_categories;  // 0 for numbers; otherwise cells are codes below it
  std::span<const int32_t> labels;        // for classification
  int32_t n_classes = 0;
  std::span<const double> targets;  // for regression
  std::span<const double> weights;  // above zero; may be empty
  Options options;

  double cell(int64_t row, int64_t column) const {
    const std::byte* place = cells.row(row) + column * cells.column_stride;
    return with_type(cells.element, [&](auto zero) -> double {
      return *reinterpret_cast<const decltype(zero)*>(place);
    });
  }
};

// CART and ID3 take two scores as tied if they differ by less than this share of their size.
inline constexpr double kTieTolerance = 1e-11;
// C4.5 compares gains and weights with this absolute tolerance.
inline constexpr double kC45Tolerance = 1e-6;

}  // namespace fastml::tree
