#include "neighbors/partition/partition.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/batches.h"
#include "core/buffer.h"
#include "neighbors/partition/median.h"

namespace fastml::neighbors {
namespace {

using Node = Partition::Node;

constexpr int64_t kMinSample = 32, kMaxSample = 256;
constexpr double kCyclesToCutRow = 10;

// The i-th row of a sample. Steps of the golden ratio spread it evenly, and follow no period.
uint32_t sampled(std::span<const uint32_t> rows, uint32_t i) {
  return rows[uint64_t{i * 0x9E3779B9u} * rows.size() >> 32];
}

template <class T>
class Splitter {
 public:
  Splitter(const MatrixView& points, std::span<uint32_t> rows, const Partition::Options& options,
           ThreadPool& pool)
      : cells_(reinterpret_cast<const T*>(points.data)),
        width_(points.columns),
        rows_(rows),
        options_(options),
        pool_(pool),
        max_depth_(options.fills_leaves ? 0 : 3 * std::bit_width(rows.size())),
        spare_(rows.size()),
        scale_(options.scale.begin(), options.scale.end()) {
    if (!is_capped(options.norm)) favour_two_valued_columns();
  }

  // All threads share each of the largest nodes, then take a node each, and at last whole subtrees.
  std::vector<Node> build() {
    const int64_t size = rows_.size();
    const int workers = pool_.workers_for(size * (10 * kCyclesToCutRow + width_));
    std::vector<Node> nodes = {{0, uint32_t(size)}};
    std::vector<Subtree> subtrees;
    for (uint32_t first = 0, depth = 0; first < nodes.size(); ++depth) {
      std::vector<uint32_t> shared, single;
      for (; first < nodes.size(); ++first) {
        const int64_t count = rows_of(nodes[first]).size();
        if (workers == 1 || count <= std::max(options_.leaf_rows, size / (8 * workers))) {
          subtrees.push_back({first, depth});
        } else {
          (3 * count * workers > 4 * size ? shared : single).push_back(first);
        }
      }
      std::vector<uint32_t> middles(nodes.size());
      for (uint32_t i : shared) middles[i] = split(nodes[i], depth, true);
      pool_.run(single.size(), workers, [&](int64_t i, int) {
        middles[single[i]] = split(nodes[single[i]], depth, false);
      });
      for (uint32_t i : shared) add_children(nodes, i, middles[i]);
      for (uint32_t i : single) add_children(nodes, i, middles[i]);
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

  // A cut through such a column leaves a gap that few queries reach across, so it comes earlier
  // than the column's variance alone would put it.
  void favour_two_valued_columns() {
    constexpr double kFavour = 4;
    const int64_t sample = std::min<int64_t>(rows_.size(), kMinSample);
    for (int64_t j = 0; j < width_; ++j) {
      const T first = point(rows_[0])[j];
      T second = first;
      int64_t i = 0;
      for (; i < sample; ++i) {
        const T value = point(sampled(rows_, i))[j];
        if (second == first) second = value;
        if (value != first && value != second) break;
      }
      if (i == sample) scale_[j] *= kFavour;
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

  void grow(std::vector<Node>& nodes, uint32_t i, int depth, int worker) {
    const int64_t count = rows_of(nodes[i]).size();
    if (count <= options_.leaf_rows) return;
    if (count * width_ > 100'000) pool_.checkpoint(worker);
    add_children(nodes, i, split(nodes[i], depth, false));
    grow(nodes, nodes[i].low, depth + 1, worker);
    grow(nodes, nodes[i].high(), depth + 1, worker);
  }

  // Sets the node's column and cut, and returns where its high rows begin. Below a limit on depth,
  // cuts at the median keep the time to n log n however skewed the columns are.
  uint32_t split(Node& node, int depth, bool uses_all_threads) {
    const std::span<uint32_t> rows = rows_of(node);
    const int64_t size = rows.size();
    const int64_t sample = std::min({size, kMinSample + size / 64, kMaxSample});
    node.column = widest_column(rows, sample);
    int64_t lows = 0;
    if (depth < max_depth_) {
      node.cut = mean(rows, sample, node.column);
      lows = uses_all_threads ? cut_in_parallel(node) : cut(node, node.begin, node.end);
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
    const auto square = [](double x) { return x * x; };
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

  // Puts the low rows of a stretch first, and returns their number. Each side keeps its order, so
  // the next cut reads memory forwards too.
  int64_t cut(const Node& node, int64_t begin, int64_t end) {
    uint32_t *rows = &rows_[begin], *highs = &spare_[begin];
    const T* keys = cells_ + node.column;
    int64_t n_lows = 0, n_highs = 0;
    const auto load = [=, width = width_, cut = node.cut](int64_t i) {
      return uint64_t{rows[i]} << 1 | (keys[rows[i] * width] < cut);
    };
    load_then_put(end - begin, load, [&](uint64_t value) {
      rows[n_lows] = highs[n_highs] = value >> 1;
      n_lows += value & 1;
      n_highs += ~value & 1;
    });
    std::copy_n(highs, n_highs, rows + n_lows);
    return n_lows;
  }

  int64_t cut_in_parallel(const Node& node) {
    const int64_t size = node.end - node.begin, length = ThreadPool::range_length(kCyclesToCutRow);
    uint32_t *rows = &rows_[node.begin], *spare = &spare_[node.begin];
    std::vector<int64_t> lows_before(divide_up(size, length) + 1);
    pool_.run_ranges(size, kCyclesToCutRow, [&](int64_t begin, int64_t end, int) {
      lows_before[begin / length + 1] = cut(node, node.begin + begin, node.begin + end);
    });
    std::partial_sum(lows_before.begin(), lows_before.end(), lows_before.begin());
    pool_.run_ranges(size, kCyclesToCutRow, [&](int64_t begin, int64_t end, int) {
      const int64_t before = lows_before[begin / length];
      const int64_t middle = begin + lows_before[begin / length + 1] - before;
      std::copy(rows + begin, rows + middle, spare + before);
      std::copy(rows + middle, rows + end, spare + lows_before.back() + begin - before);
    });
    pool_.run_ranges(size, kCyclesToCutRow, [&](int64_t begin, int64_t end, int) {
      std::copy(spare + begin, spare + end, rows + begin);
    });
    return lows_before.back();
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
  std::array<uint32_t, kAtOnce> places = {};
  for (uint32_t any_child = 1; any_child;) {
    any_child = 0;
    for (int64_t i = 0; i < kAtOnce; ++i) {
      const Node& node = nodes_[places[i]];
      const uint32_t child = node.low + !(points[i][node.column] < node.cut);
      // A mask, since the compiler would branch on a choice.
      places[i] ^= (places[i] ^ child) & -uint32_t{!node.is_leaf()};
      any_child |= node.low;
    }
  }
  return places;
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
