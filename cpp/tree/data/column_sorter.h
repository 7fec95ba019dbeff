// Ranks a column of many values by sorting it. Each thread has its own.
#pragma once

#include <vector>

#include "tree/data/keys.h"
#include "tree/data/ranked_columns.h"

namespace fastml::tree {

class ColumnSorter {
 public:
  // `column.ranks` comes with each cell's key_of(). Throws BadValue.
  void rank(const MatrixView& cells, int64_t j, const RankingOptions& options, Column& column);

 private:
  // The rows in order, with their ranks for keys.
  std::span<Keyed> sorted(const MatrixView& cells, int64_t j, Column& column);
  uint32_t rank_ties(const MatrixView& cells, int64_t j, std::span<Keyed> ties, uint32_t first);

  Scratch<Keyed> keyed_, spare_;
  std::vector<std::pair<double, uint32_t>> ties_;
};

}  // namespace fastml::tree
