#include "neighbors/partition/boxes.h"

#include <algorithm>
#include <numeric>

#include "core/buffer.h"
#include "neighbors/partition/partition.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kMinBoxRows = 128, kMaxBoxes = 2048;

}  // namespace

Boxes::Boxes(std::span<const Place> places, ThreadPool& pool)
    : points_per_box_(round_up(places.size() / kMaxBoxes + 1, kMinBoxRows)),
      order_(places.size()),
      lows_(kAxes * divide_up(places.size(), points_per_box_)),
      highs_(lows_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  const std::vector<double> ones(kAxes, 1);
  Partition(MatrixView::packed(reinterpret_cast<const float*>(places.data()), places.size(), kAxes),
            order_, {ones, Norm::kL2, points_per_box_, true}, pool);
  pool.run_ranges(count(), 30 * points_per_box_, [&](int64_t begin, int64_t end, int) {
    for (int64_t box = begin; box < end; ++box) {
      const int64_t first = box * points_per_box_, size = order_.size();
      Place low = places[order_[first]], high = low;
      for (int64_t i = first; i < std::min(first + points_per_box_, size); ++i) {
        __builtin_prefetch(&places[order_[std::min(i + 16, size - 1)]]);
        const Place place = places[order_[i]];
        for (int64_t j = 0; j < kAxes; ++j) {
          low[j] = std::min(low[j], place[j]);
          high[j] = std::max(high[j], place[j]);
        }
      }
      for (int64_t j = 0; j < kAxes; ++j) {
        lows_[j * count() + box] = low[j];
        highs_[j * count() + box] = high[j];
      }
    }
  });
}

}  // namespace fastml::neighbors
