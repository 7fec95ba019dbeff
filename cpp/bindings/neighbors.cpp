#include <pybind11/stl.h>

#include "bindings/python.h"
#include "neighbors/columns.h"
#include "neighbors/search.h"

namespace fastml {
namespace {

using namespace py::literals;

const Kernels& kernels_named(std::string_view tier) {
  return kernels_for(supported_tier_named(tier));
}

py::array_t<double> array_of(const std::vector<double>& values) {
  return py::array_t<double>(values.size(), values.data());
}

std::unique_ptr<Index> build(const py::array& rows, const std::optional<Vector<double>>& weights,
                             const std::optional<Vector<bool>>& is_left_out, std::string_view tier,
                             int threads) {
  const MatrixView view = view_of(rows);
  std::unique_ptr<Index> index;
  run_released(threads, [&](Team& team) {
    index = std::make_unique<Index>(view, span_of(weights), span_of(is_left_out),
                                    kernels_named(tier), team);
  });
  return index;
}

py::tuple nearest(const Index& index, const std::optional<py::array>& queries, int64_t k,
                  int threads) {
  const MatrixView view = queries ? view_of(*queries) : index.copy();
  py::array_t<double> distances({view.rows, k});
  py::array_t<int64_t> rows({view.rows, k});
  const Results results = {k, distances.mutable_data(), rows.mutable_data()};
  run_released(threads, [&](Team& team) {
    queries ? search(index, view, results, team) : search_fitted_rows(index, results, team);
  });
  return py::make_tuple(distances, rows);
}

py::tuple stored_rows(const py::object& owner) {
  const Index& index = owner.cast<const Index&>();
  const std::vector<int64_t> shape = {index.rows(), index.columns()};
  if (const MatrixView& copy = index.copy(); copy.data) {
    const auto dtype = [](auto zero) { return py::dtype::of<decltype(zero)>(); };
    py::array rows(with_type(copy.element, dtype), shape, copy.data, owner);
    rows.attr("setflags")("write"_a = false);
    return py::make_tuple(rows, py::none());
  }
  py::array_t<uint8_t> codes(shape);
  std::vector<uint8_t> padded(index.codes().padded_columns());
  uint8_t* row = codes.mutable_data();
  for (uint32_t slot : index.order().slot_of_each_row()) {
    index.codes().read(slot, padded.data());
    row = std::copy_n(padded.begin(), index.columns(), row);
  }
  return py::make_tuple(codes, array_of(index.grid().origin));
}

py::tuple describe_columns(const py::array& rows, bool with_deviations, std::string_view tier,
                           int threads) {
  const MatrixView view = view_of(rows);
  if (view.cells() == 0) throw py::value_error("expected a row and a column");
  const Kernels& kernels = kernels_named(tier);
  Ranges ranges(0);
  std::vector<double> deviations;
  run_released(threads, [&](Team& team) {
    ranges = column_ranges(view, kernels, team);
    if (with_deviations) deviations = column_deviations(view, ranges, kernels, team);
  });
  return py::make_tuple(array_of(ranges.lows), array_of(ranges.highs), array_of(deviations));
}

}  // namespace

void bind_neighbors(py::module_& module) {
  py::class_<Index>(module, "Index", py::module_local())
      .def(py::init(&build), "rows"_a, "weights"_a, "is_left_out"_a, "tier"_a, "threads"_a)
      .def("nearest", &nearest, "queries"_a, "k"_a, "threads"_a)
      .def("stored_rows", &stored_rows)
      .def_property_readonly("nbytes", &Index::bytes);
  module.def("describe_columns", &describe_columns, "rows"_a, "with_deviations"_a, "tier"_a,
             "threads"_a);
}

}  // namespace fastml
