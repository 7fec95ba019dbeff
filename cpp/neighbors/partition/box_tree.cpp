#include "neighbors/partition/box_tree.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "neighbors/partition/tree_bound.h"

namespace fastml::neighbors {
namespace {

// A code errs by half a step, and float32 by less than a fiftieth more when it reads one.
constexpr double kCodeError = 0.52;
constexpr double kMinStep = 0x1p-100;
// A column that spans less than this share of a leaf's widest gets no codes. Its box is enough.
constexpr double kNegligibleExtent = 1.0 / 512;
// A box is widened by this share of its distance from the origin, which covers float32's rounding.
constexpr double kBoxError = 0x1p-22;

int64_t leaf_bytes(int64_t rows, int64_t width) {
  const int64_t column = sizeof(NodeColumn) + rows * sizeof(uint16_t);
  return round_up(sizeof(TreeNode) + width * column, sizeof(NodeColumn));
}

int64_t branch_bytes(int64_t width) {
  const int64_t column = sizeof(NodeColumn) + 2 * kMaxChildren * sizeof(float);
  return sizeof(TreeNode) + kMaxChildren * sizeof(TreeNode*) + width * column;
}

template <class T>
T* writable(const T* part) {
  return const_cast<T*>(part);
}

}  // namespace

class BoxTree::Builder {
 public:
  Builder(BoxTree& tree, const MatrixView& points, std::span<const uint32_t> slots,
          const Metric& metric, const ScalarQuantizer& quantizer, Leaves leaves,
          const Kernels& kernels)
      : tree_(tree),
        nodes_(tree.partition_.nodes()),
        points_(points),
        slots_(slots),
        width_(points.columns),
        coded_width_(leaves == Leaves::kCoded ? width_ : 0),
        allows_nan_(metric.allow_nan()),
        is_capped_(is_capped(metric.norm())),
        bound_(metric),
        quantizer_(quantizer),
        kernels_(kernels),
        built_(nodes_.size()) {}

  void build(int64_t leaf_rows, ThreadPool& pool) {
    const std::vector<uint32_t> leaves = tree_.partition_.leaves();
    const int64_t count = leaves.size();
    // Each branch but the root has more than half of its children. A walk reads past a leaf's end.
    const int64_t branches = count / (kMaxChildren / 2) + 1;
    tree_.memory_ = Buffer<std::byte>(count * (leaf_bytes(0, coded_width_) + sizeof(NodeColumn)) +
                                      slots_.size() * coded_width_ * sizeof(uint16_t) +
                                      branches * branch_bytes(width_) + 4 * kWidestVector);
    boxes_ = Buffer<double>((count + branches) * 2 * width_);
    pool.run_ranges(count, leaf_rows * (40 + width_), [&](int64_t begin, int64_t end, int) {
      Buffer<double> steps((leaf_rows + 1) * width_);
      for (int64_t i = begin; i < end; ++i) {
        built_[leaves[i]] = make_leaf(nodes_[leaves[i]], box_at(i), steps.data());
      }
    });
    n_boxes_ = count;
    tree_.root_ = make_branch(gather_children(0), true).node;
    tree_.used_bytes_ = used_bytes_;
  }

 private:
  // A column with a missing value has no bounds.
  struct Box {
    double *lows, *highs;
  };
  struct Built {
    const TreeNode* node;
    Box box;
  };

  Box box_at(int64_t i) { return {&boxes_[2 * i * width_], &boxes_[(2 * i + 1) * width_]}; }

  TreeNode* allocate(int64_t bytes) {
    return new (&tree_.memory_[used_bytes_.fetch_add(bytes)]) TreeNode{};
  }

  // `steps` has space for one row more than the leaf.
  void read_rows(const Partition::Node& part, double* steps) const {
    const int64_t ahead = points_.rows_to_prefetch(), last = slots_.size() - 1;
    double* values = steps + (part.end - part.begin) * width_;
    for (int64_t slot = part.begin; slot < part.end; ++slot, steps += width_) {
      points_.prefetch_row(slots_[std::min(slot + ahead, last)]);
      kernels_.read_row(points_, slots_[slot], values);
      kernels_.tree.to_steps(values, quantizer_.centre.data(), quantizer_.scale.data(), width_,
                             steps);
    }
  }

  Built make_leaf(const Partition::Node& part, Box box, double* steps) {
    const int64_t count = part.end - part.begin;
    read_rows(part, steps);
    kernels_.tree.find_ranges(steps, count, width_, box.lows, box.highs);
    std::vector<NodeColumn> columns;
    columns.reserve(width_);
    double slack = 0, negligible = 0;
    for (int64_t j = 0; j < width_ && !is_capped_; ++j) {
      negligible = std::max(negligible, (box.highs[j] - box.lows[j]) * kNegligibleExtent);
    }
    for (int32_t j = 0; j < coded_width_; ++j) {
      bool has_gap = false;
      for (int64_t i = 0; allows_nan_ && i < count; ++i)
        has_gap |= std::isnan(steps[i * width_ + j]);
      const double extent = box.highs[j] - box.lows[j];
      if (extent > negligible || (extent == 0 && has_gap)) {
        const float step = std::max(extent / (kMissingCode - 2), kMinStep);
        columns.push_back({box.lows[j], j, {step}});
        slack += bound_.slack(kCodeError * step);
      } else if (extent > 0) {
        // The bound holds without this, but a walk would guess its limit too low.
        slack += 2 * bound_.term(extent);
      }
      if (has_gap) {
        box.lows[j] = -INFINITY;
        box.highs[j] = INFINITY;
      }
    }
    TreeNode* leaf = allocate(leaf_bytes(count, columns.size()));
    *leaf = {part.begin, slack < 1e38 ? float(slack) : INFINITY, int32_t(columns.size()),
             int16_t(count), true};
    std::ranges::copy(columns, writable(leaf->columns()));
    for (int64_t j = 0; j < leaf->width; ++j) {
      kernels_.tree.encode(steps, count, width_, columns[j], writable(leaf->codes()) + j * count);
    }
    return {leaf, box};
  }

  // The nodes that cover a part and have no parent yet. Branches are made from the bottom up, and
  // only when they must be, so that they are well filled.
  std::vector<Built> gather_children(uint32_t part) {
    if (nodes_[part].is_leaf()) return {built_[part]};
    std::vector<Built> more = gather_children(nodes_[part].low);
    std::vector<Built> fewer = gather_children(nodes_[part].high());
    while (more.size() + fewer.size() > kMaxChildren) {
      if (more.size() < fewer.size()) more.swap(fewer);
      more = {make_branch(more, false)};
    }
    more.insert(more.end(), fewer.begin(), fewer.end());
    return more;
  }

  // The root lists every column, since no parent adds up its constant ones.
  Built make_branch(std::span<const Built> children, bool is_root) {
    const Box box = box_at(n_boxes_++);
    std::vector<uint32_t> varies_in(width_);
    std::copy_n(children[0].box.lows, width_, box.lows);
    std::copy_n(children[0].box.highs, width_, box.highs);
    for (size_t i = 0; i < children.size(); ++i) {
      const auto& [node, inner] = children[i];
      for (int64_t j = 0; j < width_; ++j) {
        box.lows[j] = std::min(box.lows[j], inner.lows[j]);
        box.highs[j] = std::max(box.highs[j], inner.highs[j]);
      }
      for (int64_t j = 0; j < node->width; ++j) varies_in[node->columns()[j].index] |= 1 << i;
    }
    std::vector<NodeColumn> columns;
    for (int32_t j = 0; j < width_; ++j) {
      if (!is_root && box.lows[j] == box.highs[j]) continue;
      const double middle = children[children.size() / 2].box.lows[j];
      const double origin = std::isfinite(middle) ? middle : 0;
      const bool all_hold_origin = std::ranges::all_of(children, [&](const Built& child) {
        return child.box.lows[j] <= origin && origin <= child.box.highs[j];
      });
      columns.push_back({origin, j, {}});
      columns.back().children =
          uint16_t(~varies_in[j]) | all_hold_origin * NodeColumn::kAllHoldOrigin;
    }

    TreeNode* branch = allocate(branch_bytes(columns.size()));
    branch->width = columns.size();
    branch->count = children.size();
    std::ranges::copy(columns, writable(branch->columns()));
    float* bounds = writable(branch->boxes());
    std::fill_n(writable(branch->children()), kMaxChildren, branch);
    std::fill_n(bounds, columns.size() * 2 * kMaxChildren, 0);
    for (size_t i = 0; i < children.size(); ++i) {
      writable(branch->children())[i] = children[i].node;
      for (size_t j = 0; j < columns.size(); ++j) {
        const double low = children[i].box.lows[columns[j].index] - columns[j].origin;
        const double high = children[i].box.highs[columns[j].index] - columns[j].origin;
        bounds[2 * j * kMaxChildren + i] = low - kBoxError * std::abs(low);
        bounds[(2 * j + 1) * kMaxChildren + i] = high + kBoxError * std::abs(high);
      }
    }
    return {branch, box};
  }

  BoxTree& tree_;
  std::span<const Partition::Node> nodes_;
  const MatrixView& points_;
  std::span<const uint32_t> slots_;
  int64_t width_, coded_width_;
  bool allows_nan_, is_capped_;
  TreeBound bound_;
  const ScalarQuantizer& quantizer_;
  const Kernels& kernels_;

  std::vector<Built> built_;  // for each leaf of the partition
  Buffer<double> boxes_;
  int64_t n_boxes_ = 0;
  std::atomic<int64_t> used_bytes_ = 0;
};

BoxTree::BoxTree(const MatrixView& points, std::span<uint32_t> slots, const Metric& metric,
                 const ScalarQuantizer& quantizer, Leaves leaves, int64_t leaf_rows,
                 const Kernels& kernels, ThreadPool& pool) {
  if (slots.empty()) return;
  partition_ = Partition(
      points, slots, {quantizer.scale, metric.norm(), leaf_rows, leaves == Leaves::kTiled}, pool);
  Builder(*this, points, slots, metric, quantizer, leaves, kernels).build(leaf_rows, pool);
}

}  // namespace fastml::neighbors
