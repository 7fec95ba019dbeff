#include "bindings/searches.h"

namespace fastml {
namespace {

using namespace neighbors;

std::vector<double> vector_of(const std::optional<Vector<double>>& array) {
  return {span_of(array).begin(), span_of(array).end()};
}

void unzip(std::span<const Neighbor> neighbors, double* distances, int64_t* rows) {
  for (const Neighbor& neighbor : neighbors) {
    *distances++ = neighbor.distance;
    *rows++ = neighbor.row;
  }
}

void make(const SearchCall& call, Goal goal, const ResultSink& sink) {
  Statistics statistics;
  run_released(call.threads, [&](ThreadPool& pool) { statistics = call.run(goal, sink, pool); });
  if (call.trace) call.trace->statistics = statistics;
}

}  // namespace

Metric metric_of(const std::string& name, double p, const std::optional<Vector<double>>& weights,
                 const std::optional<Vector<double>>& caps) {
  return {.kind = enum_named<Distance>(
              name, {"euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski", "cosine",
                     "inner_product", "hamming", "haversine", "gower", "jaccard", "nan_euclidean"}),
          .p = p,
          .weights = vector_of(weights),
          .caps = vector_of(caps)};
}

py::tuple SearchCall::nearest(int64_t k) const {
  py::array_t<double> distances({queries, k});
  py::array_t<int64_t> rows({queries, k});
  make(*this, {.k = k},
       [k, distances = distances.mutable_data(), rows = rows.mutable_data()](
           int64_t query, std::span<const Neighbor> found) {
         unzip(found, distances + query * k, rows + query * k);
       });
  return py::make_tuple(distances, rows);
}

py::tuple SearchCall::within(const Vector<double>& radii) const {
  if (radii.ndim() > 0 && radii.size() != queries)
    throw py::value_error("each query needs its radius");
  std::vector<std::vector<Neighbor>> lists(queries);
  make(*this, radii.ndim() > 0 ? Goal{.radii = radii.data()} : Goal{.radius = *radii.data()},
       [&](int64_t query, std::span<const Neighbor> found) {
         lists[query].assign(found.begin(), found.end());
       });

  py::array_t<int64_t> starts(queries + 1);
  int64_t* start = starts.mutable_data();
  start[0] = 0;
  for (int64_t i = 0; i < queries; ++i) start[i + 1] = start[i] + lists[i].size();
  py::array_t<double> distances(start[queries]);
  py::array_t<int64_t> rows(start[queries]);
  for (int64_t i = 0; i < queries; ++i) {
    unzip(std::exchange(lists[i], {}), distances.mutable_data() + start[i],
          rows.mutable_data() + start[i]);
  }
  return py::make_tuple(distances, rows, starts);
}

}  // namespace fastml
