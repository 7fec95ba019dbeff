// A first screen that reads fewer dimensions. Each point is reduced to its coordinates along some
// principal axes and the length of what remains, which can only bring two points closer. The
// reduced points have their own quantizer, and codes that lie in the leaves of a tree of boxes.
// docs/design.md proves the bound.
#pragma once

#include <atomic>
#include <cmath>
#include <memory>

#include "neighbors/partition/box_tree.h"
#include "neighbors/partition/pca.h"
#include "neighbors/quantize/codes.h"

namespace fastml::neighbors {

class Index;
class Projection;
class QuerySource;

// The search for which a projection is weighed.
struct Demand {
  int64_t queries, k;
  bool is_forced = false;  // whether one is wanted whatever it costs
};

// A reduced point along the leading axes, in which the tree is built.
using Place = std::array<float, kProductColumns>;

struct ReducedQuery {
  const Projection* projection = nullptr;
  const float* point = nullptr;
  const Place* place = nullptr;
  // How far the errors of this reduction and of any row's may add up to, in the index's steps.
  double error = 0;
};

struct ReducedPoints {
  Buffer<float> coordinates;
  Buffer<Place> places;
  Buffer<double> errors;
};

struct ReducedQueries {
  std::vector<ReducedQuery> by_number;
  ReducedPoints points;
};

// Reweighed indexes share one projection, so it keeps no reference to the one that made it. It is
// built in the steps of their common quantizer, and only widest_gap() depends on an index's
// weights.
class Projection {
 public:
  static constexpr int64_t kMinDimensions = 96;

  // A first look, cheap enough for every fit. `slots` counts the distinct rows to search.
  static bool may_pay(const MatrixView& rows, int64_t slots, const Metric& metric,
                      const ScalarQuantizer& quantizer, const Kernels& kernels);
  // Null unless it would save time.
  static std::unique_ptr<Projection> make(const Index& index, Demand demand, ThreadPool& pool);

  const ScalarQuantizer& quantizer() const { return quantizer_; }
  const Codes& codes() const { return codes_; }
  const BoxTree& tree() const { return tree_; }
  // The index's slots, leaf after leaf. Every leaf but the last is full.
  std::span<const uint32_t> slots() const { return slots_; }
  int64_t leaf_rows() const { return leaf_rows_; }
  int64_t dimensions() const { return n_axes_ + 1; }
  int64_t bytes() const;
  // In cycles, for a query that seeks k rows.
  double cost(const Index& index, int64_t k) const;
  // No row within the radius is in a box whose total is above this.
  float widest_gap(const Index& index, const ReducedQuery& query, double radius) const;

  // Also puts like queries next to each other. They need the same rows, which then stay in the
  // cache.
  ReducedQueries reduce_and_sort(const Index& index, const QuerySource& source,
                                 std::span<int64_t> queries, ThreadPool& pool) const;

 private:
  Projection() = default;

  // The point in steps from the centre, drawn in to `radius_` so that an outlier's rounding errors
  // are no larger than others'. That too moves no two points apart. Returns its squared length.
  double to_ball(const Index& index, const double* point, float* floats) const;
  FloatRows sample(const Index& index, int64_t first, int64_t count, ThreadPool& pool) const;
  bool choose_axes(const Index& index, Demand demand, ThreadPool& pool);
  void encode_rows(const Index& index, ThreadPool& pool);
  // The i-th is `point(i, workspace)`.
  ReducedPoints reduce(const Index& index, int64_t count, auto point, ThreadPool& pool) const;

  // Returns the reduced point's error. `squares` is the whole point's squared length.
  double append_remainder(const Kernels& kernels, float* reduced, double squares) const;

  double radius_ = INFINITY;
  int64_t n_axes_ = 0;
  double pass_rate_ = 0, share_read_ = 1;
  FloatRows matrix_ = {}, to_place_ = {};
  double relative_error_ = 0, row_error_ = 0;
  ScalarQuantizer quantizer_;
  std::vector<uint32_t> slots_;
  int64_t leaf_rows_ = 0;
  BoxTree tree_;
  Codes codes_;
};

// Makes a projection once enough queries have come. It takes no lock, which a fork could inherit:
// of two threads that make one at once, the second throws its own away.
class LazyProjection {
 public:
  ~LazyProjection() { delete made_.load(); }

  // Null unless it pays for these queries.
  const Projection* get(const Index& index, Demand demand, ThreadPool& pool);
  int64_t bytes() const { return made_ ? made_.load()->bytes() : 0; }

 private:
  std::atomic<const Projection*> made_ = nullptr;
  std::atomic<int64_t> queries_ = 0, least_k_declined_ = INT64_MAX;
};

}  // namespace fastml::neighbors
