#include "bindings/searches.h"
#include "neighbors/sparse/sparse_index.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace neighbors;

std::unique_ptr<SparseIndex> build(const py::object& rows, const std::string& measure, double p,
                                   const std::optional<Vector<double>>& weights,
                                   std::string_view tier, int threads) {
  const SparseArrays arrays(rows);
  const Metric metric = metric_of(measure, p, weights);
  std::unique_ptr<SparseIndex> index;
  run_released(threads, [&](ThreadPool& pool) {
    index = std::make_unique<SparseIndex>(arrays.view(), metric, kernels_named(tier), pool);
  });
  return index;
}

SearchCall call_of(const SparseIndex& index, const py::object& queries, int threads, Trace* trace) {
  const auto arrays = queries.is_none() ? nullptr : std::make_shared<SparseArrays>(queries);
  return {(arrays ? arrays->view() : index.rows()).rows(), threads, trace,
          [&index, arrays](Goal goal, const ResultSink& sink, ThreadPool& pool) {
            return search(index, arrays ? std::optional(arrays->view()) : std::nullopt, goal, sink,
                          pool);
          }};
}

py::tuple nearest(const SparseIndex& index, const py::object& queries, int64_t k, int threads,
                  Trace* trace) {
  return call_of(index, queries, threads, trace).nearest(k);
}

py::tuple within(const SparseIndex& index, const py::object& queries, const Vector<double>& radius,
                 int threads, Trace* trace) {
  return call_of(index, queries, threads, trace).within(radius);
}

py::tuple stored_rows(const py::object& owner) {
  const SparseView rows = owner.cast<const SparseIndex&>().rows();
  const auto viewed = [&]<class T>(std::span<const T> values) {
    py::array_t<T> array(values.size(), values.data(), owner);
    array.attr("setflags")("write"_a = false);
    return array;
  };
  return py::make_tuple(viewed(rows.values), viewed(rows.columns), viewed(rows.starts));
}

}  // namespace

void bind_sparse_neighbors(py::module_& module) {
  py::class_<SparseIndex>(module, "SparseIndex", py::module_local())
      .def(py::init(&build), "rows"_a, "measure"_a, "p"_a, "weights"_a, "tier"_a, "threads"_a)
      .def("nearest", &nearest, "queries"_a, "k"_a, "threads"_a, "trace"_a = py::none())
      .def("within", &within, "queries"_a, "radius"_a, "threads"_a, "trace"_a = py::none())
      .def("stored_rows", &stored_rows)
      .def_property_readonly("nbytes", &SparseIndex::bytes);
}

}  // namespace fastml
