#include "neighbors/partition/pilot.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "neighbors/partition/box_tree.h"
#include "neighbors/partition/projection.h"
#include "neighbors/partition/tree_bound.h"
#include "neighbors/search/cost_model.h"
#include "neighbors/storage/point.h"
#include "neighbors/storage/scramble.h"

namespace fastml::neighbors {
namespace {

// Outside these bounds a pilot would cost more than it could gain.
constexpr int64_t kMinRows = 2000, kMaxDimensions = 1024;
constexpr int64_t kUsualLeafRows = 128;

// The nearest row, in a tree of every 16th row with small leaves, takes about the share of the rows
// that the usual k takes in the whole tree.
constexpr int64_t kThinning = 16, kSampleLeafRows = 16, kUsualK = 8;
// A smaller sample is tried first. As a sample grows, the odds that a row is read fall by this
// power of its size, give or take the other. Both were fitted on real tables and Gaussian rows.
constexpr int64_t kFirstSample = 256, kSampleGrowth = 4;
constexpr double kOddsPower = 0.8, kDoubtPower = 0.2;
constexpr int64_t kQueries = 24, kFirstQueries = 4;

// What a walk reads.
struct Estimate {
  double share, leaf_width;
};

Estimate walk_sample(const MatrixView& rows, int64_t count, const Metric& metric,
                     const ScalarQuantizer& quantizer, const Kernels& kernels, ThreadPool& pool) {
  const int64_t width = metric.dimensions();
  Buffer<double> cells((kQueries + count) * width);
  Point point(metric, kernels);
  Scramble order(rows.rows);
  for (int64_t i = 0; i < kQueries + count; ++i) {
    std::copy_n(point.read(rows, order.next()), width, &cells[i * width]);
  }
  MatrixView points = MatrixView::packed(cells.data(), kQueries + count, width);
  points.allow_nan = rows.allow_nan;
  std::vector<uint32_t> slots(count);
  std::iota(slots.begin(), slots.end(), kQueries);
  const BoxTree tree(points, slots, metric, quantizer, BoxTree::Leaves::kCoded, kSampleLeafRows,
                     kernels, pool);

  TreeQuery query(metric, quantizer, kernels);
  WalkScratch scratch;
  const WalkCounts& read = scratch.counts;
  int64_t walks = 0;
  // More walks tell nothing once the first few have read nearly all.
  while (walks < kQueries && (walks < kFirstQueries || read.rows < 0.9 * walks * count)) {
    query.prepare(&cells[walks++ * width]);
    Walk walk = query.nearest(1);
    kernels.tree.walk[static_cast<int>(metric.norm())](tree.root(), walk, scratch);
  }
  return {read.rows / (walks * count + 1.0), read.codes / (read.rows + 1e-9)};
}

// The fewest rows a leaf that keep the index within one and a half times its rows as floats, and a
// little more. A code takes two bytes, and the leaf's rows share what a column costs in the nodes.
int64_t leaf_rows_for(const MatrixView& rows, double leaf_width) {
  constexpr double kColumnBytes = 48, kSpareBytes = 11;
  const int64_t float_bytes = std::max<int64_t>(rows.row_bytes(), rows.columns * sizeof(float));
  const double for_nodes = std::max(float_bytes / 2 + kSpareBytes - 2 * leaf_width, 1.0);
  const int64_t least = round_up(kColumnBytes * leaf_width / for_nodes, kUsualLeafRows / 2);
  return std::clamp<int64_t>(least, kUsualLeafRows, kMaxLeafRows);
}

}  // namespace

TreePlan plan_tree(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
                   bool has_codes, const Kernels& kernels, ThreadPool& pool) {
  const int64_t width = metric.dimensions();
  // A tree pays for so few dimensions on any data.
  if (width <= kMaxPacketDimensions) return {true, kPacketLeafRows};
  if (width > kMaxDimensions) return {false, kMaxLeafRows};

  const CostModel costs(kernels, rows.rows, width, rows.row_bytes());
  const double scan = !has_codes           ? costs.float_scan(kUsualK)
                      : quantizer.top == 1 ? costs.bit_scan(kUsualK)
                                           : costs.code_scan(kUsualK);
  const auto plan = [&](double odds, double leaf_width) {
    const int64_t leaf_rows = leaf_rows_for(rows, leaf_width);
    // Larger leaves are as those of a tree of fewer rows.
    odds *= std::pow(double(leaf_rows) / kUsualLeafRows, kOddsPower);
    const double walk = costs.tree_search(kUsualK, 1 - 1 / (1 + odds), leaf_width);
    // Wide leaves are better read along principal axes.
    return TreePlan{leaf_width < Projection::kMinDimensions && walk < scan, leaf_rows};
  };
  // A walk has less to set up than a scan, so on few rows it may win even if it reads them all.
  if (rows.rows < kMinRows) return plan(INFINITY, width);

  const int64_t last = rows.rows / kThinning;
  for (int64_t count = std::min(kFirstSample, last);; count *= kSampleGrowth) {
    const Estimate read = walk_sample(rows, count, metric, quantizer, kernels, pool);
    const double growth = double(last) / count;
    const double odds = read.share / (1 - read.share) / std::pow(growth, kOddsPower);
    const double doubt = std::pow(growth, kDoubtPower);
    const bool is_clear =
        plan(odds * doubt, read.leaf_width).pays == plan(odds / doubt, read.leaf_width).pays;
    if (is_clear || growth < 2 * kSampleGrowth) return plan(odds, read.leaf_width);
  }
}

}  // namespace fastml::neighbors
