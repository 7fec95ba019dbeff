#include "bindings/searches.h"
#include "neighbors/search/export.h"
#include "neighbors/storage/columns.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace neighbors;

py::array_t<double> array_of(const std::vector<double>& values) {
  return py::array_t<double>(values.size(), values.data());
}

std::optional<MatrixView> view_of_any(const std::optional<py::array>& array) {
  return array ? std::optional(view_of(*array)) : std::nullopt;
}

std::unique_ptr<Index> build(const py::array& rows, const std::string& measure, double p,
                             const std::optional<Vector<double>>& weights,
                             const std::optional<Vector<double>>& caps,
                             const std::string& algorithm,
                             const std::optional<Vector<bool>>& is_left_out, std::string_view tier,
                             int threads, bool borrows_rows) {
  const MatrixView view = view_of(rows);
  if (borrows_rows && !(rows.flags() & py::array::c_style))
    throw py::value_error("borrowed rows must be packed");
  const Metric metric = metric_of(measure, p, weights, caps);
  const auto choice = enum_named<Algorithm>(algorithm, {"auto", "brute", "kd_tree"});
  std::unique_ptr<Index> index;
  run_released(threads, [&](ThreadPool& pool) {
    index = std::make_unique<Index>(view, metric, choice, span_of(is_left_out), kernels_named(tier),
                                    pool, borrows_rows);
  });
  return index;
}

Index reweighed(const Index& index, const Vector<double>& weights, double distortion) {
  return index.reweighed(span_of<double>(weights), distortion);
}

const char* norm_of(const Index& index) {
  constexpr const char* kNames[kNorms] = {"l2",         "l1",    "max",      "dot",
                                          "mismatches", "power", "known_l1", "known_l2"};
  return kNames[static_cast<int>(index.metric().norm())];
}

const std::initializer_list<std::string_view> kStrategyNames = {
    "proposals",   "packets", "tree",   "early_stop", "projection",
    "second_look", "codes",   "floats", "exhaustive"};

Trace trace_of(const std::optional<std::string>& strategy) {
  if (!strategy) return {};
  return {enum_named<StrategyKind>(*strategy, kStrategyNames)};
}

py::dict queries_by_strategy(const Trace& trace) {
  py::dict counts;
  const int64_t* count = trace.statistics.queries.data();
  for (std::string_view name : kStrategyNames) {
    if (*count > 0) counts[py::str(name)] = *count;
    ++count;
  }
  return counts;
}

SearchCall call_of(const Index& index, Request& request, int threads, Trace* trace) {
  if (trace) request.forced = trace->forced;
  return {request.queries ? request.queries->rows : index.rows(), threads, trace,
          [&](Goal goal, const ResultSink& sink, ThreadPool& pool) {
            request.goal = goal;
            return search(index, request, sink, pool);
          }};
}

py::tuple nearest(const Index& index, const std::optional<py::array>& queries, int64_t k,
                  int threads, const std::optional<Vector<int64_t>>& proposals,
                  const std::optional<Vector<double>>& floors,
                  const std::optional<Vector<double>>& near_enough, Trace* trace) {
  Request request = {view_of_any(queries), {}};
  const SearchCall call = call_of(index, request, threads, trace);
  if (proposals) {
    if (proposals->ndim() != 2 || proposals->shape(0) != call.queries ||
        (floors && floors->size() != call.queries)) {
      throw py::value_error("each query needs its proposals");
    }
    request.proposals = {proposals->data(), proposals->shape(1), span_of(floors).data()};
  }
  if (near_enough) {
    if (near_enough->size() != call.queries) throw py::value_error("each query needs its distance");
    request.near_enough = near_enough->data();
  }
  return call.nearest(k);
}

py::tuple within(const Index& index, const std::optional<py::array>& queries,
                 const Vector<double>& radius, int threads, Trace* trace) {
  Request request = {view_of_any(queries), {}};
  return call_of(index, request, threads, trace).within(radius);
}

py::array_t<float> float_rows(const Index& index, int threads) {
  py::array_t<float> floats({index.order().searched_slots(), index.dimensions()});
  float* data = floats.mutable_data();
  run_released(threads, [&](ThreadPool& pool) { export_rows(index, data, pool); });
  return floats;
}

py::array_t<float> float_queries(const Index& index, const std::optional<py::array>& queries,
                                 int threads) {
  const QuerySource source(index, view_of_any(queries));
  py::array_t<float> floats({source.size(), index.dimensions()});
  float* data = floats.mutable_data();
  run_released(threads, [&](ThreadPool& pool) { export_queries(index, source, data, pool); });
  return floats;
}

py::tuple stored_rows(const py::object& owner, const std::optional<Vector<int64_t>>& positions) {
  const Index& index = owner.cast<const Index&>();
  if (const MatrixView& copy = index.copy(); copy.data) {
    py::array rows(dtype_of(copy.element), {index.rows(), index.columns()}, copy.data, owner);
    rows.attr("setflags")("write"_a = false);
    return py::make_tuple(positions ? rows[*positions] : py::object(rows), py::none());
  }
  const std::vector<uint32_t> slots = index.order().slot_of_each_row();
  const int64_t count = positions ? positions->size() : index.rows();
  py::array_t<uint8_t> codes({count, index.columns()});
  std::vector<uint8_t> scratch(index.columns() + 3);
  uint8_t* row = codes.mutable_data();
  for (int64_t i = 0; i < count; ++i) {
    const uint32_t slot = slots.at(positions ? positions->data()[i] : i);
    row = std::copy_n(index.codes().read(slot, scratch.data()), index.columns(), row);
  }
  return py::make_tuple(codes, array_of(index.quantizer().origin));
}

py::tuple describe_columns(const py::array& rows, bool with_moments, bool allow_nan,
                           std::string_view tier, int threads) {
  MatrixView view = view_of(rows);
  view.allow_nan = allow_nan;
  if (view.cells() == 0) throw py::value_error("expected a row and a column");
  const Kernels& kernels = kernels_named(tier);
  Ranges ranges(0);
  Moments moments;
  run_released(threads, [&](ThreadPool& pool) {
    ranges = column_ranges(view, kernels, pool);
    if (with_moments) moments = column_moments(view, ranges, kernels, pool);
  });
  return py::make_tuple(array_of(ranges.lows), array_of(ranges.highs),
                        array_of(moments.means_above_lows), array_of(moments.deviations));
}

}  // namespace

void bind_neighbors(py::module_& module) {
  py::class_<Trace>(module, "Trace", py::module_local())
      .def(py::init(&trace_of), "strategy"_a = py::none())
      .def_property_readonly("queries", &queries_by_strategy)
      .def_property_readonly("rows_screened",
                             [](const Trace& trace) { return trace.statistics.rows_screened; })
      .def_property_readonly("hits_reranked",
                             [](const Trace& trace) { return trace.statistics.hits_reranked; })
      .def_property_readonly("exact_distances",
                             [](const Trace& trace) { return trace.statistics.exact_distances; });
  py::class_<Index>(module, "Index", py::module_local())
      .def(py::init(&build), "rows"_a, "measure"_a, "p"_a, "weights"_a, "caps"_a, "algorithm"_a,
           "is_left_out"_a, "tier"_a, "threads"_a, "borrows_rows"_a = false)
      .def("reweighed", &reweighed, "weights"_a, "distortion"_a)
      .def("nearest", &nearest, "queries"_a, "k"_a, "threads"_a, "proposals"_a = py::none(),
           "floors"_a = py::none(), "near_enough"_a = py::none(), "trace"_a = py::none())
      .def("within", &within, "queries"_a, "radius"_a, "threads"_a, "trace"_a = py::none())
      .def("float_rows", &float_rows, "threads"_a)
      .def("float_queries", &float_queries, "queries"_a, "threads"_a)
      .def("stored_rows", &stored_rows, "positions"_a = py::none())
      .def_property_readonly("has_tree", [](const Index& index) { return !index.tree().empty(); })
      .def_property_readonly("width", &Index::columns)
      .def_property_readonly("norm", &norm_of)
      .def_property_readonly("nbytes", &Index::bytes);
  module.def("describe_columns", &describe_columns, "rows"_a, "with_moments"_a, "allow_nan"_a,
             "tier"_a, "threads"_a);
}

}  // namespace fastml
