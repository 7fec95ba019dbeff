// The queries of a request, by number: the caller's rows, or else the fitted ones.
#pragma once

#include <optional>
#include <vector>

#include "neighbors/index.h"

namespace fastml::neighbors {

class QuerySource {
 public:
  QuerySource(const Index& index, const std::optional<MatrixView>& queries)
      : index_(index), queries_(queries) {
    if (!queries) {
      slots_ = index.order().slot_of_each_row();
    } else if (queries->columns != index.columns()) {
      throw std::invalid_argument("the queries and the index differ in width");
    } else {
      queries_->allow_nan = index.metric().allow_nan();
    }
  }

  int64_t size() const { return queries_ ? queries_->rows : index_.rows(); }
  uint32_t own_row(int64_t i) const { return queries_ ? RowOrder::kNone : i; }

  // Returns the point's coordinates. Throws BadValue.
  const double* read(int64_t i, Point& point, Index::Workspace& workspace) const {
    return queries_ ? point.read(*queries_, i) : index_.read(slots_[i], point, workspace);
  }

  void prefetch(int64_t i) const {
    if (queries_ && queries_->has_contiguous_rows()) queries_->prefetch_row(i);
  }

 private:
  const Index& index_;
  std::optional<MatrixView> queries_;
  std::vector<uint32_t> slots_;
};

}  // namespace fastml::neighbors
