// Which row sits in which slot of the index.
//
// For a scan, slots are scrambled, so that sorted or clustered data tightens a query's radius as
// early as shuffled data does. A tree puts them in its own order. Where many rows repeat, the
// copies share a slot: no bound can tell them apart, so each would pass every screen that the first
// one passes.
#pragma once

#include <span>
#include <vector>

#include "core/matrix.h"
#include "core/thread_pool.h"

namespace fastml::neighbors {

class RowOrder {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr int64_t kMaxRows = INT32_MAX;

  RowOrder() = default;
  // `rows` must be contiguous each. Rows marked in `is_left_out` (which may be empty) get the last
  // slots, which no search reads.
  RowOrder(const MatrixView& rows, std::span<const bool> is_left_out, ThreadPool& pool);

  void scramble(ThreadPool& pool);
  // The first row of each searched slot, for the caller to permute.
  std::span<uint32_t> searched() { return std::span(first_row_).first(searched_slots_); }

  int64_t slots() const { return first_row_.size(); }
  int64_t searched_slots() const { return searched_slots_; }
  int64_t searched_rows() const { return searched_rows_; }

  // A slot's rows, in rising order: first_row(slot), then next_copy(row) until kNone.
  std::span<const uint32_t> first_rows() const { return first_row_; }
  uint32_t first_row(int64_t slot) const { return first_row_[slot]; }
  void prefetch(int64_t slot) const { __builtin_prefetch(&first_row_[slot]); }
  uint32_t next_copy(uint32_t row) const { return next_copy_.empty() ? kNone : next_copy_[row]; }

  bool is_left_out(uint32_t row) const;
  std::vector<uint32_t> slot_of_each_row() const;
  int64_t bytes() const { return (first_row_.size() + next_copy_.size()) * sizeof(uint32_t); }

 private:
  std::vector<uint32_t> first_row_, next_copy_;
  int64_t searched_slots_ = 0, searched_rows_ = 0;
};

}  // namespace fastml::neighbors
