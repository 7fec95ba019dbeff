// The ranks of a sparse table's stored cells, both by column and by row.
#pragma once

#include <span>
#include <vector>

#include "core/sparse.h"
#include "core/thread_pool.h"
#include "tree/data/keys.h"

namespace fastml::tree {

struct Column;

class SparseRanks {
 public:
  // Describes `columns` as their dense cells would. Throws BadValue for an infinity.
  SparseRanks(const SparseView& cells, int64_t max_bins, std::span<Column> columns,
              ThreadPool& pool);

  int64_t size() const { return by_row_.size(); }
  // Each has a rank for its key. These have rows for their indices, and come by rank.
  std::span<const Keyed> of_column(int64_t j) const { return part(by_column_, column_starts_, j); }
  // These have columns for their indices.
  std::span<const Keyed> of_row(int64_t i) const { return part(by_row_, row_starts_, i); }

 private:
  static std::span<const Keyed> part(std::span<const Keyed> all, std::span<const int64_t> starts,
                                     int64_t i) {
    return all.subspan(starts[i], starts[i + 1] - starts[i]);
  }

  std::vector<int64_t> row_starts_, column_starts_;
  std::vector<Keyed> by_row_, by_column_;
};

}  // namespace fastml::tree
