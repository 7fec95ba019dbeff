// Euclidean distances from a query of bytes to long rows of bytes, through their products. Nothing
// rounds, so each equals the exact routine's.
#pragma once

#include <span>
#include <vector>

#include "neighbors/index.h"

namespace fastml::neighbors {

class ByteQuery {
 public:
  explicit ByteQuery(const Index& index) : index_(index) {}

  void prepare(const Point& query);
  // Whether the query and the index are of that kind.
  bool serves() const { return !digits_.empty(); }
  // As Index::measure.
  void exact_distances(std::span<const Hit> hits, double* distances) const;

 private:
  const Index& index_;
  std::vector<int8_t> digits_;  // of query - zero point, for Kernels::byte_product
  int64_t offset_ = 0;          // |query|^2 - |zero point|^2
};

}  // namespace fastml::neighbors
