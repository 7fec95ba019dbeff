// The wide screen's view of a query and of the rows: float32, measured from the grid's centre.
// docs/design.md proves the bound.
#pragma once

#include <vector>

#include "neighbors/index.h"

namespace fastml {

class FloatProbe {
 public:
  void aim(const Index& index, const double* query);

  const int32_t* words() const { return words_.data(); }

  // Every row within `radius` scores above this.
  int32_t threshold(double radius) const;

 private:
  std::vector<int32_t> words_;
  double steps_per_unit_ = 0;
  double residual_ = 0;    // in steps
  double sum_margin_ = 0;  // the factor by which a float32 sum of squares may be too high
};

// Float tiles are made when they are needed, a few at a time, so an index holds none.
class FloatTiles {
 public:
  explicit FloatTiles(const Index& index);

  int64_t capacity() const { return capacity_; }

  // The tiles of slots [begin, end), at most capacity() of them. They last until the next call.
  Tiles pack(int64_t begin, int64_t end, Index::Scratch& scratch);

 private:
  const Index& index_;
  TileLayout layout_;
  int64_t capacity_;
  Buffer<int32_t> words_;
  std::vector<float> row_;
};

}  // namespace fastml
