// A query rounded for the screen over codes, and the bound that turns its radius into a threshold
// on scores. docs/design.md proves the bound.
#pragma once

#include <vector>

#include "neighbors/index.h"

namespace fastml::neighbors {

class QuantizedQuery {
 public:
  explicit QuantizedQuery(const Index& index) : index_(index) {}

  // For a projection's codes if the query was reduced, and otherwise for the index's.
  void prepare(const double* point, const ReducedQuery& reduced, Index::Workspace& workspace);

  const int32_t* words() const { return words_.data(); }

  // Every row within `radius` scores above this.
  int32_t threshold(double radius) const;

  // The distance that a score suggests, erring on the far side.
  double estimate(Hit hit) const;

  // Whether neither the query nor any row lost anything to rounding. The estimate then comes from
  // a sum of whole numbers, and so equals the exact routine's result to the bit.
  bool is_exact() const { return is_exact_; }

 private:
  void prepare_point(const ScalarQuantizer& quantizer, const double* point,
                     Index::Workspace& workspace);
  void prepare_direction(const double* query, Index::Workspace& workspace);

  const Index& index_;
  const Codes* codes_ = nullptr;
  std::vector<int32_t> words_;
  // The codes lie (offset - score / score_per_unit) apart, which for L2 is their squared distance.
  double offset_ = 0, score_per_unit_ = 0;
  double steps_per_unit_ = 0;
  double residual_ = 0;     // of the query and the worst row together, in steps
  double usual_error_ = 0;  // the part of it that tends to show in a length
  bool is_exact_ = false;
};

}  // namespace fastml::neighbors
