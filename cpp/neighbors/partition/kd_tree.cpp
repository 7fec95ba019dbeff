#include "neighbors/partition/kd_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "neighbors/partition/median.h"
#include "neighbors/storage/point.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kSpreadSample = 32;

// Reading a leaf costs little beside finding it, and more so the more leaves a query must find.
int64_t choose_leaf_rows(int64_t dimensions, int64_t tile_rows) {
  return round_up(dimensions <= 6 ? kFlockLeafRows : 128, tile_rows);
}

}  // namespace

template <class T>
class KdTree::Builder {
 public:
  Builder(KdTree& tree, const MatrixView& points, const ScalarQuantizer& quantizer,
          std::span<uint32_t> slots, const Kernels& kernels, ThreadPool& pool)
      : tree_(tree),
        points_(points),
        quantizer_(quantizer),
        slots_(slots),
        kernels_(kernels),
        pool_(pool),
        keys_(slots.size()),
        spare_(slots.size()) {}

  // Threads take the nodes of a level, until there are enough for them to take whole subtrees.
  void build() {
    const int workers = pool_.workers_for(slots_.size() * (200.0 + 10 * points_.columns));
    std::vector<Span> level = {{0, tree_.leaves()}};
    while (std::ssize(level) < 8 * (workers - 1) && level[0].end - level[0].begin > 2) {
      pool_.run(level.size(), workers, [&](int64_t i, int) { divide(level[i]); });
      std::vector<Span> next;
      for (Span span : level) next.insert(next.end(), {span.low(), span.high()});
      level = std::move(next);
    }
    pool_.run(level.size(), workers, [&](int64_t i, int worker) { finish(level[i], worker); });
  }

 private:
  // Of leaves.
  struct Span {
    int64_t begin, end;
    int64_t middle() const { return (begin + end) / 2; }
    Span low() const { return {begin, middle()}; }
    Span high() const { return {middle(), end}; }
  };

  const T* point(uint32_t row) const {
    return reinterpret_cast<const T*>(points_.data) + row * points_.columns;
  }

  std::span<uint32_t> rows_of(Span span) const {
    const int64_t begin = span.begin * tree_.leaf_rows_;
    return slots_.subspan(begin, std::min(span.end * tree_.leaf_rows_, std::ssize(slots_)) - begin);
  }

  void finish(Span span, int worker) {
    const int64_t count = span.end - span.begin;
    if (count * points_.columns > 1024) pool_.checkpoint(worker);
    if (count > kLeavesPackedTogether) {
      divide(span);
      finish(span.low(), worker);
      return finish(span.high(), worker);
    }
    divide_fully(span);
    std::vector<double> values(points_.columns);
    const int64_t first = span.begin * tree_.leaf_rows_;
    tree_.floats_.fill(first, first + rows_of(span).size(), quantizer_, kernels_,
                       [&](int64_t slot) {
                         std::copy_n(point(slots_[slot]), values.size(), values.begin());
                         return values.data();
                       });
  }

  void divide_fully(Span span) {
    if (span.end - span.begin < 2) return;
    divide(span);
    divide_fully(span.low());
    divide_fully(span.high());
  }

  // The one with the largest mean deviation in a sample.
  int64_t widest_dimension(std::span<const uint32_t> rows) const {
    const int64_t count = std::min<int64_t>(rows.size(), kSpreadSample + rows.size() / 256);
    const int64_t stride = rows.size() / count;
    int64_t widest = 0;
    double most = -1;
    for (int64_t j = 0; j < points_.columns; ++j) {
      double deviation = 0;
      for (int64_t i = 0, other = count / 2; i < count / 2; ++i, ++other) {
        deviation += std::abs(double(point(rows[i * stride])[j]) - point(rows[other * stride])[j]);
      }
      if (deviation * quantizer_.scale[j] > most)
        most = deviation * quantizer_.scale[j], widest = j;
    }
    return widest;
  }

  void divide(Span span) {
    const std::span<uint32_t> rows = rows_of(span);
    const int64_t low_count = rows_of(span.low()).size(), j = widest_dimension(rows);
    const std::span<Keyed<T>> keys(&keys_[span.begin * tree_.leaf_rows_], rows.size());
    for (size_t i = 0; i < rows.size(); ++i) keys[i] = {point(rows[i])[j], rows[i]};
    put_nth_in_place(keys, low_count, &spare_[span.begin * tree_.leaf_rows_]);
    T low_end = keys[0].key;
    for (int64_t i = 0; i < low_count; ++i) low_end = std::max(low_end, keys[i].key);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = keys[i].row;
    tree_.nodes_[span.middle()] = {double(low_end), double(keys[low_count].key), j};
  }

  static constexpr int64_t kLeavesPackedTogether = 16;

  KdTree& tree_;
  const MatrixView& points_;
  const ScalarQuantizer& quantizer_;
  std::span<uint32_t> slots_;
  const Kernels& kernels_;
  ThreadPool& pool_;
  Buffer<Keyed<T>> keys_, spare_;
};

bool KdTree::can_serve(const Metric& metric) {
  const Norm norm = metric.norm();
  return norm == Norm::kL2 || norm == Norm::kL1 || norm == Norm::kMax || norm == Norm::kPower;
}

bool KdTree::pays(const Sample& sample, const Metric& metric, int64_t rows) {
  // Halve the widest side as the tree would. Sides far below the cell's width then hardly count.
  std::vector<double> sides(metric.dimensions());
  for (size_t j = 0; j < sides.size(); ++j)
    sides[j] = sample.ranges.highs[j] - sample.ranges.lows[j];
  std::vector<double> cell = sides;
  for (int64_t count = rows; count > 16; count /= 2)
    *std::max_element(cell.begin(), cell.end()) /= 2;
  const double width = *std::max_element(cell.begin(), cell.end());
  double dimensions = -static_cast<int>(metric.is_on_sphere());
  for (double side : sides) dimensions += side < width ? side * side / (width * width) : 1;
  // Where the two took as long on Gaussian rows. A box fits the ball of some norms better.
  const double even = std::max(6.0, 0.62 * std::log2(rows) - 1.8);
  const Norm norm = metric.norm();
  return dimensions < even * (norm == Norm::kL1 ? 0.83 : norm == Norm::kMax ? 1.4 : 1);
}

KdTree::KdTree(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
               std::span<uint32_t> slots, const Kernels& kernels, ThreadPool& pool)
    : slots_(slots.size()),
      leaf_rows_(choose_leaf_rows(metric.dimensions(), kernels.tile_rows)),
      leaf_tiles_(leaf_rows_ / kernels.tile_rows),
      nodes_(divide_up(slots.size(), leaf_rows_)),
      floats_(slots.size(), metric, kernels) {
  if (slots.empty()) return;
  nodes_[0] = {};
  last_leaf_tiles_ = divide_up(slots.size() - (leaves() - 1) * leaf_rows_, kernels.tile_rows);

  MatrixView points = rows;
  Buffer<double> on_sphere;
  if (const int64_t width = metric.dimensions(); metric.is_on_sphere()) {
    on_sphere = Buffer<double>(rows.rows * width);
    pool.run_ranges(rows.rows, 100 + 2 * width, [&](int64_t begin, int64_t end, int) {
      Point point(metric, kernels);
      for (int64_t i = begin; i < end; ++i) {
        std::copy_n(point.read(rows, i), width, &on_sphere[i * width]);
      }
    });
    points = MatrixView::packed(reinterpret_cast<const std::byte*>(on_sphere.data()),
                                Element::kFloat64, rows.rows, width);
  }
  box_ = column_ranges(points, kernels, pool);
  with_type(points.element, [&](auto zero) {
    Builder<decltype(zero)>(*this, points, quantizer, slots, kernels, pool).build();
  });
}

std::array<uint32_t, KdTree::kAtOnce> KdTree::leaves_of(
    const std::array<const double*, kAtOnce>& points) const {
  std::array<uint32_t, kAtOnce> begins = {}, ends;
  ends.fill(leaves());
  // A step from a leaf leaves `begin` as it is.
  for (int depth = std::bit_width<uint64_t>(leaves() - 1); depth > 0; --depth) {
    for (int64_t i = 0; i < kAtOnce; ++i) {
      const uint32_t middle = (begins[i] + ends[i]) / 2;
      const TreeNode& split = nodes_[middle];
      const uint32_t is_high =
          -uint32_t{2 * points[i][split.dimension] > split.low_end + split.high_start};
      begins[i] += (middle - begins[i]) & is_high;
      ends[i] += (middle - ends[i]) & ~is_high;
    }
  }
  return begins;
}

}  // namespace fastml::neighbors
