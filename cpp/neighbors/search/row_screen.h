// Screens stretches of the index's rows, as codes or as floats, for a block of queries. Rows are
// taken in chunks that fit the cache, and each chunk serves every query before the next is read.
#pragma once

#include <vector>

#include "neighbors/quantize/float_tiles.h"
#include "neighbors/search/screened_query.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {

class RowScreen {
 public:
  RowScreen(Worker& worker, bool reads_codes);

  void start(std::span<Query* const> queries);
  // The queries that are still screened. The caller removes those that it is done with.
  std::vector<ScreenedQuery*>& active() { return active_; }

  // `begin` starts a tile.
  void screen(int64_t begin, int64_t end);

 private:
  void screen_chunk(int64_t begin, int64_t end);

  Worker& worker_;
  const Index& index_;
  bool reads_codes_;
  int64_t chunk_rows_;

  FloatTiles float_tiles_;  // packed anew for each chunk, so that the index holds none
  Scratch<int32_t> code_tiles_;
  Buffer<Hit> hits_;
  std::vector<ScreenedQuery> screened_;
  std::vector<ScreenedQuery*> active_;
};

}  // namespace fastml::neighbors
