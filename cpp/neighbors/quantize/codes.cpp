#include "neighbors/quantize/codes.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "neighbors/storage/point.h"

namespace fastml::neighbors {
namespace {

// Whether rows lie one after another, and not in tiles. That slows a scan a little, but a row can
// be read alone: as the only copy, or for a second look.
bool are_plain(const ScalarQuantizer& quantizer, int64_t width, bool expects_many_hits) {
  constexpr int64_t kLongRow = 192, kVeryLongRow = 1024;
  if (quantizer.is_lossless) return expects_many_hits || (quantizer.top > 1 && width >= kLongRow);
  // Distances bunch together in very long rows, so those pass many hits too.
  return expects_many_hits || (quantizer.norm == Norm::kL2 && width >= kVeryLongRow);
}

}  // namespace

double residual_in_steps(int64_t parts, const QuantizerView& quantizer) {
  // Each coordinate was itself rounded: by half a part, and a trace for its float64 arithmetic.
  constexpr double kEach = 0.501;
  switch (quantizer.norm) {
    case Norm::kMismatches:
      return 0;
    case Norm::kMax:
      return (parts + kEach) / kPartsPerStep;
    case Norm::kL1:
      return (parts + kEach * quantizer.columns) / kPartsPerStep;
    default:
      return (std::sqrt(parts) + kEach * std::sqrt(quantizer.columns)) / kPartsPerStep;
  }
}

Codes::Codes(const MatrixView& rows, std::span<const uint32_t> row_of_slot, const Metric& metric,
             const ScalarQuantizer& quantizer, bool expects_many_hits, const Kernels& kernels,
             ThreadPool& pool)
    : bit_layout_{kernels.bit_tile_rows, metric.dimensions()},
      tile_rows_(quantizer.top == 1 ? kernels.bit_tile_rows : kernels.tile_rows),
      run_words_(quantizer.run_words),
      to_tiles_(kernels.to_tiles) {
  const int64_t width = metric.dimensions(), slots = row_of_slot.size();
  const int64_t padded_slots = round_up(slots, tile_rows_);
  const bool is_plain = are_plain(quantizer, width, expects_many_hits);
  layout_ = {is_plain ? 1 : tile_rows_,
             quantizer.top == 1 ? bit_layout_.words_per_row() : divide_up(width, 4)};
  words_ = Buffer<int32_t>(padded_slots * words_per_row() + is_plain * kWidestVector / 4);
  if (quantizer.top > 1) norms_ = Buffer<int32_t>(padded_slots);
  if (is_plain) {
    plain_rows_ = MatrixView::packed(reinterpret_cast<const std::byte*>(words_.data()),
                                     Element::kUint8, slots, 4 * words_per_row());
  }

  const QuantizerView view = quantizer.view();
  const int64_t lookahead = rows.rows_to_prefetch();
  std::mutex mutex;
  int64_t largest_residual = 0, largest_extent = 0;
  const auto encode_tiles = [&](int64_t begin, int64_t end, int) {
    Point point(metric, kernels);
    std::vector<int32_t> coordinates(width);
    std::vector<uint8_t> codes(round_up(width, 4)), eight(are_bits() * 32 * words_per_row());
    int64_t residual = 0, extent = 0;
    for (int64_t slot = begin * tile_rows_; slot < end * tile_rows_; ++slot) {
      if (slot + lookahead < slots) rows.prefetch_row(row_of_slot[slot + lookahead]);
      // The last tile is filled up with the last row.
      kernels.locate(view, point.read(rows, row_of_slot[std::min(slot, slots - 1)]),
                     coordinates.data());
      const RoundedRow rounded = kernels.round_row(view, coordinates.data(), codes.data());
      residual = std::max(residual, rounded.residual);
      extent = std::max(extent, rounded.extent);
      if (are_bits()) {
        bit_layout_.put(codes.data(), slot, eight.data(), words_.data());
      } else {
        layout_.put(codes.data(), slot, words_.data());
        norms_[slot] = rounded.norm;
      }
    }
    const std::lock_guard lock(mutex);
    largest_residual = std::max(largest_residual, residual);
    largest_extent = std::max(largest_extent, extent);
  };
  pool.run_ranges(padded_slots / tile_rows_, tile_rows_ * (2 * width + 50), encode_tiles);
  residual_ = quantizer.is_lossless ? 0 : residual_in_steps(largest_residual, view);
  extent_ = std::sqrt(largest_extent);
}

Tiles Codes::tiles(int64_t begin, int64_t end, Scratch<int32_t>& scratch) const {
  const int64_t count = divide_up(end - begin, tile_rows_);
  const int32_t* words = words_.data() + begin * words_per_row();
  if (plain_rows_.data) {
    int32_t* packed = scratch.for_at_least(count * tile_rows_ * words_per_row());
    to_tiles_(words, count, words_per_row(), packed);
    words = packed;
  }
  return {.words = words,
          .norms = are_bits() ? nullptr : norms_.data() + begin,
          .words_per_row = words_per_row(),
          .run_words = run_words_,
          .first_slot = begin,
          .count = count,
          .bit_columns = bit_layout_.columns};
}

const uint8_t* Codes::read(int64_t slot, uint8_t* scratch) const {
  if (plain_rows_.data) return reinterpret_cast<const uint8_t*>(plain_rows_.row(slot));
  are_bits() ? bit_layout_.get(words_.data(), slot, scratch)
             : layout_.get(words_.data(), slot, scratch);
  return scratch;
}

}  // namespace fastml::neighbors
