#include "neighbors/partition/routing.h"

#include <algorithm>
#include <utility>

#include "core/buffer.h"

namespace fastml::neighbors {
namespace {

using Node = Partition::Node;

constexpr int64_t kMaxParts = 64, kAtOnce = Partition::kAtOnce, kRowsPerCheckpoint = 4096;

// The leaves of the first kAtOnce rows. The last row stands in for any that are lacking.
template <class T>
auto next_leaves(std::span<const Node> top, const MatrixView& points,
                 std::span<const uint32_t> rows) {
  const int64_t last = rows.size() - 1;
  std::array<const T*, kAtOnce> some;
  for (int64_t i = 0; i < kAtOnce; ++i) {
    some[i] = reinterpret_cast<const T*>(points.row(rows[std::min(i, last)]));
    points.prefetch_row(rows[std::min(i + kAtOnce, last)]);
  }
  return descend(top, some);
}

// Makes `nodes[to]`, whose `begin` is set, a copy of `top[from]` over the rows that were routed to
// it. Turns the counts of its leaves into the places where their rows go.
void adopt(std::span<const Node> top, uint32_t from, std::span<uint32_t> counts,
           std::vector<Node>& nodes, uint32_t to) {
  uint32_t end = nodes[to].begin;
  if (top[from].is_leaf()) {
    for (size_t i = from; i < counts.size(); i += top.size()) end += std::exchange(counts[i], end);
    nodes[to].end = end;
    return;
  }
  const uint32_t low = nodes.size(), high = low + 1;
  nodes.insert(nodes.end(), 2, {end, end});
  adopt(top, top[from].low, counts, nodes, low);
  nodes[high].begin = nodes[low].end;
  adopt(top, top[from].high(), counts, nodes, high);
  nodes[to] = {end, nodes[high].end, low, top[from].column, top[from].cut};
  // A cut among equal values may send every row one way. Then the node is that child, and neither
  // of the two that it leaves behind has rows.
  for (uint32_t child : {low, high}) {
    if (nodes[child].begin != end || nodes[child].end != nodes[to].end) continue;
    nodes[to] = std::exchange(nodes[child], {end, end});
    break;
  }
}

}  // namespace

// A counting sort, in which each part of the rows has its own count for each node.
std::vector<Node> route(std::span<const Node> top, const MatrixView& points,
                        std::span<uint32_t> rows, std::span<uint32_t> spare, ThreadPool& pool) {
  const int64_t size = rows.size(), length = round_up(divide_up(size, kMaxParts), kAtOnce);
  const int64_t parts = divide_up(size, length);
  const int workers = pool.workers_for(size * kCyclesToRouteRow);
  std::vector<uint32_t> places(parts * top.size());
  Buffer<uint32_t> leaves(size);
  pool.run(parts, workers, [&](int64_t part, int worker) {
    const int64_t end = std::min(size, (part + 1) * length);
    for (int64_t first = part * length; first < end; first += kAtOnce) {
      if (first % kRowsPerCheckpoint == 0) pool.checkpoint(worker);
      const auto found = with_type(points.element, [&](auto zero) {
        return next_leaves<decltype(zero)>(top, points, rows.subspan(first, end - first));
      });
      for (int64_t i = first; i < std::min(first + kAtOnce, end); ++i) {
        leaves[i] = found[i - first];
        spare[i] = rows[i];
        ++places[part * top.size() + leaves[i]];
      }
    }
  });
  std::vector<Node> nodes(1);
  adopt(top, 0, places, nodes, 0);
  pool.run(parts, workers, [&](int64_t part, int) {
    for (int64_t i = part * length; i < std::min(size, (part + 1) * length); ++i) {
      rows[places[part * top.size() + leaves[i]]++] = spare[i];
    }
  });
  return nodes;
}

}  // namespace fastml::neighbors
