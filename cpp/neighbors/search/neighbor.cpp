#include "neighbors/search/neighbor.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace fastml::neighbors {
namespace {

constexpr size_t kFew = 20;

// Each one's place is the number that come before it.
void sort_few(std::span<Neighbor> neighbors) {
  double distances[kFew];
  Neighbor unsorted[kFew];
  const size_t count = neighbors.size();
  for (size_t i = 0; i < count; ++i) {
    unsorted[i] = neighbors[i];
    distances[i] = neighbors[i].distance;
  }
  size_t sum_of_places = 0;
  for (size_t i = 0; i < count; ++i) {
    size_t place = 0;
    for (size_t j = 0; j < count; ++j) place += distances[j] < distances[i];
    neighbors[place] = unsorted[i];
    sum_of_places += place;
  }
  if (2 * sum_of_places == count * (count - 1)) return;
  // Some distances are equal, so the rows rerank.
  for (Neighbor neighbor : std::span(unsorted, count)) {
    size_t place = 0;
    for (Neighbor other : std::span(unsorted, count)) place += other < neighbor;
    neighbors[place] = neighbor;
  }
}

// Deals them into as many buckets of equal width, which leaves little to do.
bool sort_by_buckets(std::span<Neighbor> neighbors) {
  double low = INFINITY, high = -INFINITY;
  for (Neighbor each : neighbors) {
    low = std::min(low, each.distance);
    high = std::max(high, each.distance);
  }
  const size_t buckets = 2 * neighbors.size();
  const double scale = (buckets - 1) / (high - low);
  if (!std::isnormal(scale)) return false;

  const std::vector<Neighbor> unsorted(neighbors.begin(), neighbors.end());
  const auto bucket_of = [&](Neighbor each) {
    return static_cast<int64_t>((each.distance - low) * scale);
  };
  std::vector<uint32_t> ends(buckets);
  for (Neighbor each : unsorted) ++ends[bucket_of(each)];
  const bool has_crowd = *std::max_element(ends.begin(), ends.end()) > kFew;
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0u);
  for (Neighbor each : unsorted) neighbors[ends[bucket_of(each)]++] = each;
  for (size_t i = 0, begin = 0; has_crowd && i < buckets; begin = ends[i++]) {
    if (ends[i] - begin > kFew) std::sort(neighbors.begin() + begin, neighbors.begin() + ends[i]);
  }
  for (size_t i = 1; i < neighbors.size(); ++i) {
    for (size_t j = i; j > 0 && neighbors[j] < neighbors[j - 1]; --j)
      std::swap(neighbors[j], neighbors[j - 1]);
  }
  return true;
}

}  // namespace

void sort_neighbors(std::span<Neighbor> neighbors) {
  // Proposals mostly come in order.
  const auto is_not_nearer = [](Neighbor a, Neighbor b) { return a.distance >= b.distance; };
  if (std::ranges::adjacent_find(neighbors, is_not_nearer) == neighbors.end()) return;
  if (neighbors.size() <= kFew) return sort_few(neighbors);
  if (!sort_by_buckets(neighbors)) std::sort(neighbors.begin(), neighbors.end());
}

}  // namespace fastml::neighbors
