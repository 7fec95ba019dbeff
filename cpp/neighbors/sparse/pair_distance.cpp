#include "neighbors/sparse/pair_distance.h"

#include <algorithm>
#include <cmath>

namespace fastml::neighbors {
namespace {

constexpr int64_t kLanes = 8;

}  // namespace

int64_t PairDistance::close_ranks(SparseRow query, SparseRow row) {
  const size_t query_size = query.columns.size(), row_size = row.columns.size();
  if (const size_t most = kLanes * (query_size + row_size + 2); query_.size() < most) {
    for (std::vector<double>* each : {&query_, &row_, &point_}) each->resize(most);
    if (!metric_.weights.empty()) short_metric_.weights.resize(most);
  }
  // Columns after the last whole group of lanes are added on their own, and stay last.
  const int64_t n_last = metric_.columns % kLanes, first_last = metric_.columns - n_last;
  int64_t depths[kLanes] = {}, depth = first_last > 0;
  for (size_t a = 0, b = 0; a < query_size || b < row_size;) {
    const int64_t of_query = a < query_size ? query.columns[a] : INT64_MAX;
    const int64_t of_row = b < row_size ? row.columns[b] : INT64_MAX;
    const int64_t column = std::min(of_query, of_row), lane = column % kLanes;
    const int64_t level = column < first_last ? depths[lane]++ : depth;
    depth = std::max(depth, depths[lane]);
    const int64_t place = level * kLanes + lane;
    if (of_query == column) query_[place] = query.values[a++];
    if (of_row == column) row_[place] = row.values[b++];
    if (!metric_.weights.empty()) short_metric_.weights[place] = metric_.weights[column];
  }
  return depth * kLanes + n_last;
}

double PairDistance::operator()(SparseRow query, SparseRow row) {
  const int64_t length = short_metric_.columns = close_ranks(query, row);
  if (metric_.is_on_sphere()) kernels_.put_on_sphere(short_metric_, query_.data(), point_.data());
  const void* rows[] = {row_.data()};
  double distance;
  kernels_.distances_to_doubles[static_cast<int>(metric_.kind)](short_metric_, query_.data(), rows,
                                                                1, &distance);
  std::fill_n(query_.begin(), length + 1, 0);
  std::fill_n(row_.begin(), length, 0);
  return metric_.kind == Distance::kHamming ? std::round(distance * length) / metric_.columns
                                            : distance;
}

}  // namespace fastml::neighbors
