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
// A tree pays for so few dimensions on any data.
constexpr int64_t kFewDimensions = 4;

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
  const BoxTree tree(points, slots, metric, quantizer, kSampleLeafRows, kernels, pool);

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

// Whether the index would stay within one and a half times its rows as floats, and a little more.
bool is_small_enough(const MatrixView& rows, double leaf_width) {
  constexpr double kBytesPerCode = 2.35, kSpareBytes = 11;
  const int64_t float_bytes = std::max<int64_t>(rows.row_bytes(), rows.columns * sizeof(float));
  return kBytesPerCode * leaf_width <= float_bytes / 2 + kSpareBytes;
}

}  // namespace

bool tree_pays(const MatrixView& rows, const Metric& metric, const ScalarQuantizer& quantizer,
               bool has_codes, const Kernels& kernels, ThreadPool& pool) {
  const int64_t width = metric.dimensions();
  if (width <= kFewDimensions) return true;
  if (width > kMaxDimensions) return false;

  const CostModel costs(kernels, rows.rows, width, rows.row_bytes());
  const double scan = !has_codes           ? costs.float_scan(kUsualK)
                      : quantizer.top == 1 ? costs.bit_scan(kUsualK)
                                           : costs.code_scan(kUsualK);
  // Wide leaves are better read along principal axes.
  const auto is_usable = [&](double leaf_width) {
    return leaf_width < Projection::kMinDimensions && is_small_enough(rows, leaf_width);
  };
  // A walk has less to set up than a scan, so on few rows it may win even if it reads them all.
  if (rows.rows < kMinRows) return is_usable(width) && costs.tree_search(kUsualK, 1, width) < scan;

  const int64_t last = rows.rows / kThinning;
  for (int64_t count = std::min(kFirstSample, last);; count *= kSampleGrowth) {
    const Estimate read = walk_sample(rows, count, metric, quantizer, kernels, pool);
    if (!is_usable(read.leaf_width)) return false;
    const double growth = double(last) / count;
    const double odds = read.share / (1 - read.share) / std::pow(growth, kOddsPower);
    const auto pays = [&](double odds) {
      return costs.tree_search(kUsualK, odds / (1 + odds), read.leaf_width) < scan;
    };
    const double doubt = std::pow(growth, kDoubtPower);
    if (pays(odds * doubt) == pays(odds / doubt) || growth < 2 * kSampleGrowth) return pays(odds);
  }
}

}  // namespace fastml::neighbors
