#include "neighbors/partition/projection.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "neighbors/partition/spectrum.h"
#include "neighbors/search/cost_model.h"
#include "neighbors/search/query_source.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kMaxAxes = 127;
constexpr int64_t kAxesSample = 1536, kTrialSample = 1024;
constexpr int64_t kMinSlots = 2 * (kAxesSample + kTrialSample);
// Leaves hold whole tiles, and grow with the rows so that a query has no more of them to list.
constexpr int64_t kMinLeafRows = 128, kUsualLeaves = 2048;

// Beside its coordinates, while the tree is built.
constexpr int64_t kBytesToPlaceRow = 90;

// What making a projection may cost before it is known to pay, in cycles for each dimension.
constexpr double kTrialCycles = 200e3;
// A query that comes alone is not made to wait for a projection.
constexpr int64_t kSmallestBatch = 64, kMinQueries = 600;

// Moves a point that lies outside the radius onto it, and returns the point's squared length.
double draw_in(std::span<float> point, double radius, const Kernels& kernels) {
  const double squares = kernels.squared_length(point.data(), point.size());
  if (squares <= radius * radius) return squares;
  for (float& x : point) x *= radius / std::sqrt(squares);
  return kernels.squared_length(point.data(), point.size());
}

// Draws the points in to three times their median length, and returns that radius.
double fit_ball(FloatRows& points, const Kernels& kernels) {
  std::vector<double> squares(points.count());
  for (int64_t i = 0; i < points.count(); ++i) {
    squares[i] = kernels.squared_length(points.row(i), points.width);
  }
  const auto median = squares.begin() + squares.size() / 2;
  std::ranges::nth_element(squares, median);
  const double radius = std::min(3 * std::sqrt(*median), 1e6);
  for (int64_t i = 0; i < points.count(); ++i) {
    draw_in({points.row(i), points.row(i) + points.width}, radius, kernels);
  }
  return radius;
}

// `pass_rate` rows of the trial sample passed the screen of a query that sought the nearest one.
// That number thins more slowly than k falls.
double rows_passed(const Index& index, double pass_rate, int64_t k) {
  const double samples = double(index.order().searched_slots()) / kTrialSample;
  return std::max<double>(pass_rate * std::pow(k, 0.7) * std::pow(samples, 0.3), k);
}

MatrixView as_matrix(std::span<const Place> places) {
  return MatrixView::packed(reinterpret_cast<const float*>(places.data()), places.size(),
                            kProductColumns);
}

// Places are in steps already.
ScalarQuantizer unit_steps() {
  ScalarQuantizer quantizer;
  quantizer.centre.assign(kProductColumns, 0);
  quantizer.scale.assign(kProductColumns, 1);
  return quantizer;
}

std::vector<uint32_t> numbers_below(int64_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

bool Projection::may_pay(const MatrixView& rows, int64_t slots, const Metric& metric,
                         const ScalarQuantizer& quantizer, const Kernels& kernels) {
  return quantizer.norm == Norm::kL2 && quantizer.top > 1 &&
         metric.dimensions() >= kMinDimensions && slots >= kMinSlots &&
         has_few_axes(rows, metric, quantizer, kernels);
}

std::unique_ptr<Projection> Projection::make(const Index& index, Demand demand, ThreadPool& pool) {
  std::unique_ptr<Projection> projection(new Projection);
  if (!projection->choose_axes(index, demand, pool)) return nullptr;
  projection->encode_rows(index, pool);
  return projection;
}

double Projection::to_ball(const Index& index, const double* point, float* floats) const {
  const Kernels& kernels = index.kernels();
  const int64_t width = index.dimensions();
  kernels.to_floats(point, index.quantizer().centre.data(), index.quantizer().scale.data(), width,
                    floats);
  return draw_in({floats, floats + width}, radius_, kernels);
}

// Slots are scrambled, so any run of them is a fair sample.
FloatRows Projection::sample(const Index& index, int64_t first, int64_t count,
                             ThreadPool& pool) const {
  const int64_t width = index.dimensions();
  FloatRows points = {width, std::vector<float>(count * width)};
  pool.run_ranges(count, 3 * width, [&](int64_t begin, int64_t end, int) {
    Index::Workspace workspace(index);
    for (int64_t i = begin; i < end; ++i)
      to_ball(index, index.read(first + i, workspace.row, workspace), points.row(i));
  });
  return points;
}

bool Projection::choose_axes(const Index& index, Demand demand, ThreadPool& pool) {
  const Kernels& kernels = index.kernels();
  const int64_t width = index.dimensions();
  const int64_t most = std::min(round_up(width / 3, kProductColumns) - 1, kMaxAxes);
  FloatRows points = sample(index, 0, kAxesSample, pool);
  radius_ = fit_ball(points, kernels);
  Pca axes(points, most, kernels, pool);
  if (axes.count() == 0) return false;

  const CostModel costs(index);
  const std::vector<double> options =
      pass_rates(sample(index, kAxesSample, kTrialSample, pool), axes, kernels, pool);
  // Fitted on real and clustered data: the boxes are coarser than the leading axes themselves.
  share_read_ = std::clamp(std::cbrt(options[0] / kTrialSample), 0.3, 1.0);
  double least = demand.is_forced ? INFINITY : costs.code_scan(demand.k);
  for (size_t i = 0; i < options.size(); ++i) {
    const int64_t dimensions = (i + 1) * kProductColumns;
    // Rows are borrowed to save memory. So making this may take half as much as their codes.
    if (index.borrows_rows() && 4 * dimensions + kBytesToPlaceRow > width / 2) break;
    const double to_make = index.order().searched_slots() * costs.reduce(dimensions);
    const double passed = rows_passed(index, options[i], demand.k);
    const double cost =
        costs.projected_scan(dimensions, share_read_, passed) + to_make / demand.queries;
    if (cost >= least) continue;
    least = cost;
    pass_rate_ = options[i];
    n_axes_ = std::min(dimensions - 1, axes.count());
  }
  if (n_axes_ == 0) return false;

  to_place_ = axes.keep_and_even_out(n_axes_, pool);
  matrix_ = axes.matrix();
  // Rounding the point twice and the axes once, and a sum in runs; all with ε doubled.
  const int64_t roundings = 3 + kProductRun + divide_up(width, kProductRun);
  relative_error_ =
      axes.orthogonality_error() + std::sqrt(n_axes_) * roundings * FLT_EPSILON * 0.505;
  return relative_error_ < 1e-3;
}

ReducedPoints Projection::reduce(const Index& index, int64_t count, auto point,
                                 ThreadPool& pool) const {
  const Kernels& kernels = index.kernels();
  const int64_t width = index.dimensions();
  ReducedPoints reduced = {Buffer<float>(count * dimensions()), Buffer<Place>(count),
                           Buffer<double>(count)};
  const auto reduce_bands = [&](int64_t begin, int64_t end, int) {
    Index::Workspace workspace(index);
    Buffer<float> floats(kProductBand * width), along(kProductBand * matrix_.width);
    double squares[kProductBand];
    for (int64_t first = begin * kProductBand; first < end * kProductBand; first += kProductBand) {
      const int64_t size = std::min(kProductBand, count - first);
      for (int64_t i = 0; i < size; ++i)
        squares[i] = to_ball(index, point(first + i, workspace), &floats[i * width]);
      kernels.multiply({floats.data(), width, 1, width, matrix_.row(0), matrix_.width}, 0, size,
                       along.data());
      kernels.multiply({along.data(), matrix_.width, 1, n_axes_, to_place_.row(0), kProductColumns},
                       0, size, reduced.places[first].data());
      for (int64_t i = 0; i < size; ++i) {
        float* out = &reduced.coordinates[(first + i) * dimensions()];
        std::copy_n(&along[i * matrix_.width], n_axes_, out);
        reduced.errors[first + i] = append_remainder(kernels, out, squares[i]);
      }
    }
  };
  pool.run_ranges(divide_up(count, kProductBand), kProductBand * width * dimensions() / 50.0,
                  reduce_bands);
  return reduced;
}

double Projection::append_remainder(const Kernels& kernels, float* reduced, double squares) const {
  const double rest = std::sqrt(std::max(squares - kernels.squared_length(reduced, n_axes_), 0.0));
  reduced[n_axes_] = rest;
  // The subtraction cancels, so a short remainder has the root of its error.
  const double doubt = 2.01 * relative_error_ * squares;
  const double of_rest = doubt / std::max(rest, std::sqrt(doubt) + DBL_MIN);
  return 2 * relative_error_ * std::sqrt(squares) + of_rest + 1e-12;  // for float32's underflow
}

void Projection::encode_rows(const Index& index, ThreadPool& pool) {
  const int64_t slots = index.order().searched_slots();
  const auto point = [&](int64_t slot, Index::Workspace& workspace) {
    index.prefetch(std::min(slot + index.lookahead(), slots - 1));
    return index.read(slot, workspace.row, workspace);
  };
  const ReducedPoints reduced = reduce(index, slots, point, pool);
  row_error_ = std::ranges::max(reduced.errors);

  const Kernels& kernels = index.kernels();
  slots_ = numbers_below(slots);
  leaf_rows_ = std::min<int64_t>(round_up(slots / kUsualLeaves + 1, kMinLeafRows), kMaxLeafRows);
  tree_ = BoxTree(as_matrix(reduced.places), slots_, {.columns = kProductColumns}, unit_steps(),
                  BoxTree::Leaves::kTiled, leaf_rows_, kernels, pool);

  const auto rows = MatrixView::packed(reduced.coordinates.data(), slots, dimensions());
  const Metric euclidean = {.columns = dimensions()};
  quantizer_ =
      ScalarQuantizer(rows, euclidean, Sample(rows, euclidean, kernels), false, kernels, pool);
  quantizer_.run_words =
      kLongestRun / 2;  // finer queries spare more exact distances than they cost
  codes_ = Codes(rows, slots_, euclidean, quantizer_, false, kernels, pool);
}

ReducedQueries Projection::reduce_and_sort(const Index& index, const QuerySource& source,
                                           std::span<int64_t> queries, ThreadPool& pool) const {
  const int64_t count = queries.size();
  const auto point = [&](int64_t i, Index::Workspace& workspace) {
    return source.read(queries[i], workspace.row, workspace);
  };
  ReducedQueries reduced = {std::vector<ReducedQuery>(source.size()),
                            reduce(index, count, point, pool)};
  const auto& [coordinates, places, errors] = reduced.points;
  for (int64_t i = 0; i < count; ++i) {
    reduced.by_number[queries[i]] = {this, &coordinates[i * dimensions()], &places[i],
                                     errors[i] + row_error_};
  }
  const std::vector<int64_t> unsorted(queries.begin(), queries.end());
  std::vector<uint32_t> order = numbers_below(count);
  Partition(as_matrix(places), order, {unit_steps().scale, Norm::kL2, kMinLeafRows, true}, pool);
  std::ranges::transform(order, queries.begin(), [&](uint32_t i) { return unsorted[i]; });
  return reduced;
}

int64_t Projection::bytes() const {
  return codes_.bytes() + tree_.bytes() + quantizer_.bytes() +
         4 * (slots_.size() + matrix_.values.size() + to_place_.values.size());
}

double Projection::cost(const Index& index, int64_t k) const {
  return CostModel(index).projected_scan(dimensions(), share_read_,
                                         rows_passed(index, pass_rate_, k));
}

float Projection::widest_gap(const Index& index, const ReducedQuery& query, double radius) const {
  const double steps =
      index.metric().reach(radius) * index.quantizer().steps_per_unit + query.error;
  // Places lie within the ball, and float32 errs on them and their gaps by less than this share.
  constexpr double kRounding = 1e-4;
  const double gap = steps + kRounding * radius_;
  return gap < 1e18 ? gap * gap + FLT_MIN : INFINITY;
}

const Projection* LazyProjection::get(const Index& index, Demand demand, ThreadPool& pool) {
  if (!index.may_project()) return nullptr;
  const auto [queries, k, is_forced] = demand;
  const int64_t so_far = queries_ += queries;
  const double scan = CostModel(index).code_scan(k);
  const bool is_worth_a_trial = k < least_k_declined_ && queries >= kSmallestBatch &&
                                so_far >= kMinQueries &&
                                so_far * scan > 3 * kTrialCycles * index.dimensions();
  if (!made_ && (is_worth_a_trial || is_forced)) {
    // As many queries again are likely to follow.
    std::unique_ptr<Projection> fresh = Projection::make(index, {2 * so_far, k, is_forced}, pool);
    const Projection* none = nullptr;
    if (!fresh) least_k_declined_ = k;
    if (fresh && made_.compare_exchange_strong(none, fresh.get())) fresh.release();
  }
  const Projection* projection = made_;
  return projection && (is_forced || projection->cost(index, k) < scan) ? projection : nullptr;
}

}  // namespace fastml::neighbors
