// Points as the float screen reads them: float32, in steps from the quantizer's centre.
#pragma once

#include <vector>

#include "core/buffer.h"
#include "neighbors/quantize/scalar_quantizer.h"
#include "neighbors/quantize/tile_layout.h"

namespace fastml::neighbors {

class FloatTiles {
 public:
  FloatTiles() = default;
  FloatTiles(int64_t capacity, const Metric& metric, const Kernels& kernels)
      : layout_{kernels.tile_rows, metric.dimensions()},
        power_(metric.p),
        words_(round_up(capacity, kernels.tile_rows) * metric.dimensions()) {}

  bool empty() const { return words_.empty(); }
  int64_t bytes() const { return words_.bytes(); }

  // Fills places [begin, end) with `point(place)`, and the rest of the last tile with the last.
  void fill(int64_t begin, int64_t end, const ScalarQuantizer& quantizer, const Kernels& kernels,
            auto point) {
    std::vector<float> row(layout_.words_per_row);
    for (int64_t i = begin; i < round_up(end, layout_.tile_rows); ++i) {
      if (i < end) {
        kernels.to_floats(point(i), quantizer.centre.data(), quantizer.scale.data(), row.size(),
                          row.data());
      }
      layout_.put(row.data(), i, words_.data());
    }
  }

  // `count` tiles from the place `begin`, which holds the given slot.
  Tiles tiles(int64_t begin, int64_t count, int64_t slot) const {
    const int64_t width = layout_.words_per_row;
    return {words_.data() + begin * width, nullptr, width, 0, slot, count, power_};
  }

 private:
  TileLayout layout_;
  float power_ = 0;
  Buffer<int32_t> words_;
};

}  // namespace fastml::neighbors
