#include "neighbors/partition/partition.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/batches.h"
#include "core/buffer.h"
#include "neighbors/partition/median.h"
#include "neighbors/partition/routing.h"

namespace fastml::neighbors {
namespace {

using Node = Partition::Node;

constexpr int64_t kMinSample = 16, kMaxSample = 256;
// The top of a large partition is that of every 32nd row.
constexpr int64_t kMinRowsToRoute = 32768, kThinning = 32;

// The i-th row of a sample. Steps of the golden ratio spread it evenly, and follow no period.
uint32_t sampled(std::span<const uint32_t> rows, uint32_t i) {
  return rows[uint64_t{i * 0x9E3779B9u} * rows.size() >> 32];
}

template <class T>
class Splitter {
 public:
  Splitter(const MatrixView& points, std::span<uint32_t> rows, const Partition::Options& options,
           ThreadPool& pool)
      : points_(points),
        cells_(reinterpret_cast<const T*>(points.data)),
        width_(points.columns),
        rows_(rows),
        options_(options),
        pool_(pool),
        max_depth_(options.fills_leaves ? 0 : 3 * std::bit_width(rows.size())),
        spare_(rows.size()),
        scale_(options.scale.begin(), options.scale.end()) {
    if (!is_capped(options.norm) && std::ssize(rows) > options.leaf_rows)
      favour_columns_with_gaps();
  }

  // Threads take a node each, until nodes are small enough for them to take whole subtrees.
  std::vector<Node> build() {
    const int64_t size = rows_.size();
    const int workers = pool_.workers_for(size * (kCyclesToRouteRow + width_));
    std::vector<Node> nodes = {{0, uint32_t(size)}};
    if (!options_.fills_leaves && size >= kMinRowsToRoute) nodes = route_by_sample();
    std::vector<Subtree> subtrees;
    for (uint32_t first = 0, depth = 0; first < nodes.size(); ++depth) {
      std::vector<uint32_t> large;
      for (; first < nodes.size(); ++first) {
        if (!nodes[first].is_leaf()) continue;
        const int64_t count = rows_of(nodes[first]).size();
        if (workers > 1 && count > std::max(options_.leaf_rows, size / (4 * workers))) {
          large.push_back(first);
        } else {
          subtrees.push_back({first, depth});
        }
      }
      std::vector<uint32_t> middles(large.size());
      pool_.run(large.size(), workers,
                [&](int64_t i, int) { middles[i] = split(nodes[large[i]], depth); });
      for (size_t i = 0; i < large.size(); ++i) add_children(nodes, large[i], middles[i]);
    }
    pool_.run(subtrees.size(), workers, [&](int64_t i, int worker) {
      std::vector<Node> own = {nodes[subtrees[i].root]};
      grow(own, 0, subtrees[i].depth, worker);
      subtrees[i].nodes = std::move(own);
    });
    for (const Subtree& subtree : subtrees) graft(subtree, nodes);
    nodes.shrink_to_fit();
    return nodes;
  }

 private:
  struct Subtree {
    uint32_t root, depth;
    std::vector<Node> nodes = {};
  };

  const T* point(uint32_t row) const { return cells_ + row * width_; }
  std::span<uint32_t> rows_of(const Node& node) const {
    return rows_.subspan(node.begin, node.end - node.begin);
  }

  // One-hot columns, and any others in which many rows have the least value and the rest lie well
  // above it. A cut there leaves a gap that few queries reach across, so it comes earlier than the
  // column's variance alone would put it.
  void favour_columns_with_gaps() {
    constexpr double kFavour = 4, kLeastGap = 0.3;
    std::vector<double> values(std::min<int64_t>(rows_.size(), 2 * kMinSample));
    for (int64_t j = 0; j < width_; ++j) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = point(sampled(rows_, i))[j];
      const auto [low, high] = std::ranges::minmax(values);
      const double end = low + kLeastGap * (high - low);
      const int64_t least = std::ranges::count(values, low);
      const int64_t near = std::ranges::count_if(values, [=](double x) { return x <= end; });
      if (least > 1 && near == least) scale_[j] *= kFavour;
    }
  }

  static void add_children(std::vector<Node>& nodes, uint32_t parent, uint32_t middle) {
    nodes[parent].low = nodes.size();
    nodes.push_back({nodes[parent].begin, middle});
    nodes.push_back({middle, nodes[parent].end});
  }

  static void graft(const Subtree& subtree, std::vector<Node>& nodes) {
    const uint32_t shift = nodes.size() - 1;
    for (size_t i = 0; i < subtree.nodes.size(); ++i) {
      Node& node = i == 0 ? nodes[subtree.root] : nodes.emplace_back();
      node = subtree.nodes[i];
      if (!node.is_leaf()) node.low += shift;
    }
  }

  // The top nodes are those of a sample. So each row comes from memory once, and not once for each
  // cut; below, a node's rows fit the cache.
  std::vector<Node> route_by_sample() {
    std::vector<uint32_t> sample(rows_.size() / kThinning);
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = sampled(rows_, i);
    const Partition top(points_, sample, options_, pool_);
    return route(top.nodes(), points_, rows_, {spare_.data(), rows_.size()}, pool_);
  }

  void grow(std::vector<Node>& nodes, uint32_t i, int depth, int worker) {
    const int64_t count = rows_of(nodes[i]).size();
    if (count <= options_.leaf_rows) return;
    if (count * width_ > 100'000) pool_.checkpoint(worker);
    add_children(nodes, i, split(nodes[i], depth));
    grow(nodes, nodes[i].low, depth + 1, worker);
    grow(nodes, nodes[i].high(), depth + 1, worker);
  }

  // Sets the node's column and cut, and returns where its high rows begin. Below a limit on depth,
  // cuts at the median keep the time to n log n however skewed the columns are.
  uint32_t split(Node& node, int depth) {
    const std::span<uint32_t> rows = rows_of(node);
    const int64_t size = rows.size();
    const int64_t sample = std::min({size, kMinSample + size / 64, kMaxSample});
    node.column = widest_column(rows, sample);
    int64_t lows = 0;
    if (depth < max_depth_) {
      node.cut = mean(rows, sample, node.column);
      lows = cut(node);
    }
    return node.begin + (lows > 0 && lows < size ? lows : cut_at_median(node));
  }

  // For each column, the mean over pairs of sampled rows of term(their scaled difference).
  std::vector<double> mean_terms(std::span<const uint32_t> rows, int64_t sample, auto term) const {
    std::vector<double> means(width_);
    double* __restrict sums = means.data();
    const double *scale = scale_.data(), share = 1.0 / (sample - 1);
    for (int64_t i = 1; i < sample; ++i) {
      const T *a = point(sampled(rows, i - 1)), *b = point(sampled(rows, i));
      for (int64_t j = 0; j < width_; ++j) sums[j] += term((double(a[j]) - b[j]) * scale[j]);
    }
    for (double& each : means) each *= share;
    return means;
  }

  int32_t widest_column(std::span<const uint32_t> rows, int64_t sample) const {
    const auto square = [](double x) { return x == x ? x * x : 0.0; };
    const auto mismatch = [](double x) { return x != 0 ? 1.0 : 0.0; };
    const auto known_gap = [](double x) { return x == x ? std::min(std::abs(x), 1.0) : 0.0; };
    const Norm norm = options_.norm;
    std::vector<double> gains = norm == Norm::kMismatches ? mean_terms(rows, sample, mismatch)
                                : norm == Norm::kKnownL1  ? mean_terms(rows, sample, known_gap)
                                                          : mean_terms(rows, sample, square);
    if (is_capped(norm)) {
      // Where most pairs reach the cap, they still do on each side of a cut.
      for (double& gain : gains) gain = std::min(gain, 1.01 - gain);
    }
    return std::ranges::max_element(gains) - gains.begin();
  }

  double mean(std::span<const uint32_t> rows, int64_t sample, int64_t column) const {
    double sum = 0, known = 0;
    for (int64_t i = 0; i < sample; ++i) {
      const double value = point(sampled(rows, i))[column];
      sum += value == value ? value : 0;
      known += value == value;
    }
    return sum / known;
  }

  // Puts the rows below the node's cut first, and returns their number. Each side keeps its order,
  // so the next cut reads memory forwards too.
  int64_t cut(const Node& node) {
    uint32_t *rows = &rows_[node.begin], *highs = &spare_[node.begin];
    const T* keys = cells_ + node.column;
    int64_t n_lows = 0, n_highs = 0;
    const auto load = [=, width = width_, cut = node.cut](int64_t i) {
      return uint64_t{rows[i]} << 1 | (keys[rows[i] * width] < cut);
    };
    load_then_put(node.end - node.begin, load, [&](uint64_t value) {
      rows[n_lows] = highs[n_highs] = value >> 1;
      n_lows += value & 1;
      n_highs += ~value & 1;
    });
    std::copy_n(highs, n_highs, rows + n_lows);
    return n_lows;
  }

  // Equal values may fall on both sides. The low side gets whole leaves.
  int64_t cut_at_median(Node& node) {
    const std::span<uint32_t> rows = rows_of(node);
    const int64_t size = rows.size();
    const int64_t lows = divide_up(size, options_.leaf_rows) / 2 * options_.leaf_rows;
    Buffer<Keyed<T>> keys(2 * size);
    for (int64_t i = 0; i < size; ++i) {
      const T key = point(rows[i])[node.column];
      keys[i] = {key == key ? key : std::numeric_limits<T>::max(), rows[i]};
    }
    put_nth_in_place(std::span(keys.data(), size), lows, &keys[size]);
    for (int64_t i = 0; i < size; ++i) rows[i] = keys[i].row;
    node.cut = keys[lows].key;
    return lows;
  }

  const MatrixView& points_;
  const T* cells_;
  int64_t width_;
  std::span<uint32_t> rows_;
  const Partition::Options& options_;
  ThreadPool& pool_;
  int max_depth_;
  Buffer<uint32_t> spare_;
  std::vector<double> scale_;
};

}  // namespace

Partition::Partition(const MatrixView& points, std::span<uint32_t> rows, const Options& options,
                     ThreadPool& pool)
    : nodes_(with_type(points.element, [&](auto zero) {
        return Splitter<decltype(zero)>(points, rows, options, pool).build();
      })) {}

std::array<uint32_t, Partition::kAtOnce> Partition::leaves_of(
    const std::array<const double*, kAtOnce>& points) const {
  return descend(nodes(), points);
}

std::vector<uint32_t> Partition::leaves() const {
  std::vector<uint32_t> leaves, open = {0};
  while (!open.empty()) {
    const uint32_t i = open.back();
    open.pop_back();
    if (nodes_[i].is_leaf()) {
      leaves.push_back(i);
    } else {
      open.insert(open.end(), {nodes_[i].high(), nodes_[i].low});
    }
  }
  return leaves;
}

}  // namespace fastml::neighbors
