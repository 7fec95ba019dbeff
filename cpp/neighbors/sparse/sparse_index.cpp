#include "neighbors/sparse/sparse_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fastml::neighbors {
namespace {

// A long list has more than one row in so many, and more rows than the second number.
constexpr int64_t kRowsPerLongPosting = 64, kMinLongList = 64;

}  // namespace

SparseIndex::SparseIndex(const SparseView& rows, Metric metric, const Kernels& kernels,
                         ThreadPool& pool)
    : kernels_(kernels),
      metric_(std::move(metric)),
      starts_(rows.starts.begin(), rows.starts.end()),
      columns_(rows.columns.begin(), rows.columns.end()),
      values_(rows.values.begin(), rows.values.end()),
      smallest_first_(rows.rows()),
      sizes_(rows.rows()),
      max_short_list_(std::max(rows.rows() / kRowsPerLongPosting, kMinLongList)) {
  metric_.columns = rows.width;
  metric_.check();
  if (metric_.allow_nan() || metric_.kind == Distance::kHaversine) {
    throw std::invalid_argument("the metric has no sparse search");
  }
  list_starts_.resize(rows.width + 1);
  for (int32_t column : columns_) ++list_starts_[column + 1];
  std::partial_sum(list_starts_.begin(), list_starts_.end(), list_starts_.begin());
  list_rows_.resize(columns_.size());
  list_coordinates_.resize(columns_.size());

  Buffer<double> coordinates(columns_.size());
  pool.run_ranges(rows.rows(), 20 + 20.0 * columns_.size() / rows.rows(),
                  [&](int64_t begin, int64_t end, int) {
                    for (int64_t i = begin; i < end; ++i) {
                      double* coordinate = coordinates.data() + starts_[i];
                      const double own_total = to_point(rows.row(i), coordinate);
                      double squares = 0;
                      for (int32_t column : rows.row(i).columns) {
                        const double weighted = *coordinate++ * weight(column);
                        squares += is_long(column) ? weighted * weighted : 0;
                      }
                      sizes_[i] = {own_total, std::sqrt(squares)};
                    }
                  });
  invert({coordinates.data(), columns_.size()});

  const auto own_total = [&](uint32_t row) { return sizes_[row].own_total; };
  std::iota(smallest_first_.begin(), smallest_first_.end(), 0);
  has_bound_ = metric_.norm() != Norm::kMax && std::ranges::all_of(sizes_, [](Sizes each) {
                 return each.own_total < kMaxOwnTotal;
               });
  if (!has_bound_) return;
  bound_sizes();
  if (metric_.norm() != Norm::kDot && !metric_.is_on_sphere()) {
    std::ranges::stable_sort(smallest_first_, {}, own_total);
  }
}

void SparseIndex::bound_sizes() {
  for (size_t row = 0; row < sizes_.size(); ++row) {
    long_step_ = std::max(long_step_, sizes_[row].long_length / (UINT8_MAX - 1));
    if (starts_[row] < starts_[row + 1])
      least_total_ = std::min(least_total_, sizes_[row].own_total);
  }
  long_steps_.reserve(sizes_.size());
  for (Sizes each : sizes_)
    long_steps_.push_back(long_step_ > 0 ? std::ceil(each.long_length / long_step_) : 0);
}

void SparseIndex::invert(std::span<const double> coordinates) {
  std::vector<int64_t> places = list_starts_;
  for (size_t row = 0; row < sizes_.size(); ++row) {
    for (int64_t i = starts_[row]; i < starts_[row + 1]; ++i) {
      const int64_t place = places[columns_[i]]++;
      list_rows_[place] = row;
      list_coordinates_[place] = coordinates[i];
    }
  }
}

double SparseIndex::term(double difference) const {
  switch (metric_.norm()) {
    case Norm::kL2:
    case Norm::kDot:
      return difference * difference;
    case Norm::kMismatches:
      return difference != 0;
    case Norm::kPower:
      return std::pow(std::abs(difference), metric_.p);
    default:
      return std::abs(difference);
  }
}

double SparseIndex::to_point(SparseRow row, double* coordinates) const {
  const std::span<double> point(coordinates, row.columns.size());
  double largest = 0;
  for (size_t i = 0; i < point.size(); ++i) {
    if (!(std::abs(row.values[i]) <= kLargestValue)) throw BadValue();
    point[i] = metric_.kind == Distance::kJaccard ? 1 : row.values[i];
    largest = std::max(largest, std::abs(point[i]));
  }
  double total = 0;
  if (!metric_.is_on_sphere()) {
    for (size_t i = 0; i < point.size(); ++i) total += term(point[i] * weight(row.columns[i]));
    return total;
  }
  for (double& x : point) {
    x /= largest;
    total += x * x;
  }
  for (double& x : point) x /= std::sqrt(total);
  // An empty row too is as far from the others as any row that shares no column with them.
  return 1;
}

int64_t SparseIndex::bytes() const {
  const auto of = [](const auto&... vectors) { return (std::span(vectors).size_bytes() + ...); };
  return of(starts_, list_starts_, columns_, values_, list_coordinates_, list_rows_,
            smallest_first_, sizes_, long_steps_, metric_.weights);
}

}  // namespace fastml::neighbors
