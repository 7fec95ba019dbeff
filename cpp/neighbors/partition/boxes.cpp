#include "neighbors/partition/boxes.h"

#include <algorithm>
#include <cmath>

#include "core/buffer.h"
#include "neighbors/partition/median.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kSmallestBox = 128, kMaxBoxes = 2048, kSpreadSample = 64;

using Entries = std::span<Keyed<float>>;

int64_t widest_axis(std::span<const Boxes::Place> places, Entries entries) {
  Boxes::Place spread = {};
  const int64_t stride = entries.size() / (2 * kSpreadSample);
  for (int64_t i = 0; i < kSpreadSample; ++i) {
    const Boxes::Place &a = places[entries[i * stride].row],
                       &b = places[entries[(i + kSpreadSample) * stride].row];
    for (int64_t j = 0; j < Boxes::kAxes; ++j) spread[j] += (a[j] - b[j]) * (a[j] - b[j]);
  }
  return std::ranges::max_element(spread) - spread.begin();
}

void halve(std::span<const Boxes::Place> places, Entries entries, int64_t box, Entries spare) {
  const int64_t half = divide_up(entries.size(), box) / 2 * box;
  if (half == 0) return;
  const int64_t axis = widest_axis(places, entries);
  for (Keyed<float>& each : entries) each.key = places[each.row][axis];
  put_nth_in_place(entries, half, spare.data());
  halve(places, entries.first(half), box, spare);
  halve(places, entries.subspan(half), box, spare);
}

}  // namespace

Boxes::Boxes(std::span<const Place> places)
    : points_per_box_(round_up(places.size() / kMaxBoxes + 1, kSmallestBox)),
      order_(places.size()),
      lows_(kAxes * divide_up(places.size(), points_per_box_), INFINITY),
      highs_(lows_.size(), -INFINITY) {
  std::vector<Keyed<float>> entries(places.size()), spare(places.size());
  for (uint32_t i = 0; i < entries.size(); ++i) entries[i].row = i;
  halve(places, entries, points_per_box_, spare);
  for (size_t i = 0; i < entries.size(); ++i) {
    order_[i] = entries[i].row;
    for (int64_t j = 0, at = i / points_per_box_; j < kAxes; ++j, at += count()) {
      lows_[at] = std::min(lows_[at], places[order_[i]][j]);
      highs_[at] = std::max(highs_[at], places[order_[i]][j]);
    }
  }
}

void Boxes::measure(const Place& place, float* __restrict gaps) const {
  const int64_t boxes = count();
  std::fill_n(gaps, boxes, 0);
  for (int64_t j = 0; j < kAxes; ++j) {
    const float x = place[j], *lows = &lows_[j * boxes], *highs = &highs_[j * boxes];
    for (int64_t box = 0; box < boxes; ++box) {
      const float low = lows[box], high = highs[box];
      const float gap = x - std::min(std::max(x, low), high);
      gaps[box] += gap * gap;
    }
  }
}

}  // namespace fastml::neighbors
