#include "neighbors/search/row_screen.h"

#include <algorithm>

namespace fastml::neighbors {
namespace {

constexpr int64_t kChunkBytes = 128 << 10, kMaxChunkRows = 4096;

int64_t chunk_rows(const Index& index, bool reads_codes) {
  const int64_t words = reads_codes ? index.codes().words_per_row() : index.dimensions();
  const int64_t rows =
      std::min({divide_up(kChunkBytes, 4 * words), kMaxChunkRows, index.order().searched_slots()});
  return round_up(rows, index.tile_rows());
}

}  // namespace

RowScreen::RowScreen(Worker& worker, bool reads_codes)
    : worker_(worker),
      index_(worker.index),
      reads_codes_(reads_codes),
      chunk_rows_(chunk_rows(index_, reads_codes)),
      hits_(std::min<int64_t>(worker.longest_block, kMaxLookups) * chunk_rows_),
      screened_(worker.longest_block, ScreenedQuery(index_, worker.workspace)) {
  if (!reads_codes) float_tiles_ = FloatTiles(chunk_rows_, index_.metric(), index_.kernels());
}

void RowScreen::start(std::span<Query* const> queries) {
  active_.clear();
  for (Query* query : queries) {
    ScreenedQuery& screened = screened_[active_.size()];
    reads_codes_ ? screened.start_on_codes(*query) : screened.start_on_floats(*query);
    active_.push_back(&screened);
  }
}

void RowScreen::screen(int64_t begin, int64_t end) {
  worker_.statistics.rows_screened += (end - begin) * active_.size();
  for (; end - begin > chunk_rows_; begin += chunk_rows_) {
    screen_chunk(begin, begin + chunk_rows_);
    worker_.checkpoint();
  }
  screen_chunk(begin, end);
}

void RowScreen::screen_chunk(int64_t begin, int64_t end) {
  const Kernels& kernels = index_.kernels();
  const int norm = static_cast<int>(index_.quantizer().norm);
  const auto run_screen = [&](Kernels::Screen screen, const Tiles& tiles) {
    screen_together(active_, screen, tiles, chunk_rows_, hits_.data(), kernels);
  };
  if (const Codes& codes = index_.codes(); reads_codes_) {
    return run_screen(codes.are_bits() ? kernels.screen_bits : kernels.screen_bytes[norm],
                      codes.tiles(begin, end, code_tiles_));
  }
  float_tiles_.fill(0, end - begin, index_.quantizer(), kernels, [&](int64_t i) {
    index_.prefetch(std::min(begin + i + index_.lookahead(), end - 1));
    return index_.read(begin + i, worker_.workspace.row, worker_.workspace);
  });
  run_screen(kernels.screen_floats[norm],
             float_tiles_.tiles(0, divide_up(end - begin, kernels.tile_rows), begin));
}

}  // namespace fastml::neighbors
