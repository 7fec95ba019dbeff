// A query for long rows of codes that lie one after another, whose Euclidean distances it takes
// from products. If nothing was rounded, each equals the exact routine's. Otherwise they are a
// second look: finer than a screen, and a quarter of the bytes that an exact distance would fetch.
#pragma once

#include <span>
#include <vector>

#include "neighbors/index.h"

namespace fastml::neighbors {

class ByteQuery {
 public:
  static bool serves(const Index& index) {
    return index.codes().plain_rows().data && index.quantizer().norm == Norm::kL2;
  }

  explicit ByteQuery(const Index& index) : index_(index) {}

  void prepare(const double* point, Index::Workspace& workspace);

  // Writes the squared lengths, in steps, to the first `count` hits, and prefetches the next few.
  static constexpr size_t kMaxAtOnce = 64;
  void find_totals(std::span<const Hit> hits, size_t count, double* totals) const;
  // Every row within the radius has a total of at most this.
  double limit(double radius) const;

  bool is_exact() const { return is_exact_; }
  // For an exact total.
  double distance_of(double total) const;

 private:
  const Index& index_;
  std::vector<int16_t> factors_;  // query - zero point, in sixteenths of a step
  int64_t offset_ = 0;            // |query|^2 - |zero point|^2, in their squares
  double residual_ = 0;           // of the query and the worst row together, in steps
  bool is_exact_ = false;
};

}  // namespace fastml::neighbors
