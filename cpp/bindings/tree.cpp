#include <pybind11/stl.h>

#include <algorithm>

#include "bindings/python.h"
#include "tree/data/ranked_columns.h"
#include "tree/grow/grower.h"
#include "tree/kernels/kernels.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace tree;

// The array takes over the vector's memory.
template <class T>
py::array_t<T> array_of(std::vector<T>& values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(),
                          [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  const std::vector<T>& vector = *owned.release();
  return py::array_t<T>(vector.size(), vector.data(), owner);
}

py::dict arrays_of(FlatTree& tree) {
  return py::dict(
      "n_children"_a = array_of(tree.n_children), "n_node_samples"_a = array_of(tree.count),
      "weighted_n_node_samples"_a = array_of(tree.weight), "impurity"_a = array_of(tree.impurity),
      "n_totals"_a = array_of(tree.n_totals), "feature"_a = array_of(tree.column),
      "threshold"_a = array_of(tree.threshold), "missing_branch"_a = array_of(tree.missing_branch),
      "unseen_branch"_a = array_of(tree.unseen_branch), "n_listed"_a = array_of(tree.n_listed),
      "listed"_a = array_of(tree.listed), "total_columns"_a = array_of(tree.total_columns),
      "total_values"_a = array_of(tree.total_values));
}

Options read_options(const py::object& from) {
  const auto limit = [&](const char* name) {
    return from.attr(name).cast<std::optional<int64_t>>().value_or(kNoLimit);
  };
  return {
      .learner = enum_named<LearnerKind>(from.attr("learner").cast<std::string>(),
                                         {"cart", "random_cart", "id3", "c45"}),
      .criterion =
          enum_named<Criterion>(from.attr("criterion").cast<std::string>(),
                                {"gini", "entropy", "squared_error", "absolute_error", "poisson"}),
      .max_depth = limit("max_depth"),
      .max_leaves = limit("max_leaves"),
      .max_features = limit("max_features"),
      .min_samples_split = limit("min_samples_split"),
      .min_samples_leaf = limit("min_samples_leaf"),
      .min_leaf_weight = from.attr("min_leaf_weight").cast<double>(),
      .min_gain = from.attr("min_gain").cast<double>(),
      .category_penalty = from.attr("category_penalty").cast<double>(),
      .monotonic = {},
      .seed = from.attr("seed").cast<uint64_t>(),
  };
}

// `cells` is a matrix, or SciPy's compressed sparse rows.
std::unique_ptr<RankedColumns> rank(const py::object& cells, const Vector<int32_t>& n_categories,
                                    const Vector<bool>& is_ordered, std::optional<int64_t> max_bins,
                                    bool keeps_values, int threads) {
  std::optional<SparseArrays> sparse;
  MatrixView view;
  if (py::isinstance<py::array>(cells)) {
    view = view_of(cells);
  } else {
    const SparseView& stored = sparse.emplace(cells).view();
    const bool are_float32 = py::isinstance<py::array_t<float>>(cells.attr("data"));
    view = {nullptr, are_float32 ? Element::kFloat32 : Element::kFloat64, stored.rows(),
            stored.width};
  }
  if (view.rows > INT32_MAX) throw py::value_error("a tree takes at most 2,147,483,647 rows");
  if (view.cells() == 0 || n_categories.size() != view.columns ||
      is_ordered.size() != view.columns) {
    throw py::value_error("the arrays' sizes do not match");
  }
  const RankingOptions options = {span_of<int32_t>(n_categories), span_of<bool>(is_ordered),
                                  max_bins.value_or(kNoLimit), keeps_values};
  std::unique_ptr<RankedColumns> ranked;
  run_released(threads, [&](ThreadPool& pool) {
    ranked = sparse ? std::make_unique<RankedColumns>(sparse->view(), view.element, options, pool)
                    : std::make_unique<RankedColumns>(view, options, pool);
  });
  return ranked;
}

py::dict grow_tree(const RankedColumns& data, const py::array& y, int32_t n_classes,
                   const std::optional<Vector<double>>& weights, const py::object& options,
                   std::string_view tier, int threads, const py::object& check) {
  const Vector<int32_t> labels = n_classes ? Vector<int32_t>(y) : Vector<int32_t>(0);
  const Vector<double> targets = n_classes ? Vector<double>(0) : Vector<double>(y);
  const auto monotonic = options.attr("monotonic").cast<std::optional<Vector<int8_t>>>();
  Problem problem = {data,
                     kernels_for(supported_tier_named(tier)),
                     span_of<int32_t>(labels),
                     span_of<double>(targets),
                     int32_t(y.size() / data.rows()),
                     n_classes,
                     span_of(weights),
                     read_options(options)};
  problem.options.monotonic = span_of(monotonic);
  if (problem.n_outputs == 0 || y.shape(0) != data.rows() ||
      (weights && (weights->size() != data.rows() || !(std::ranges::max(problem.weights) > 0))) ||
      (monotonic && monotonic->size() != data.width())) {
    throw py::value_error("the arrays' sizes do not match");
  }
  std::optional<FlatTree> tree;
  run_released(threads, [&](ThreadPool& pool) { tree = grow(problem, pool); }, check);
  return arrays_of(*tree);
}

}  // namespace

void bind_tree(py::module_& module) {
  py::class_<RankedColumns>(module, "RankedColumns", py::module_local())
      .def(py::init(&rank), "cells"_a, "n_categories"_a, "is_ordered"_a, "max_bins"_a,
           "keeps_values"_a, "threads"_a, py::keep_alive<1, 2>())
      .def("grow", &grow_tree, "y"_a, "n_classes"_a, "weights"_a, "options"_a, "tier"_a,
           "threads"_a, "check"_a = py::none());
}

}  // namespace fastml
