#include <pybind11/stl.h>

#include <algorithm>

#include "bindings/python.h"
#include "tree/grower.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace tree;

// Breadth first, so that children are neighbours and the numbers do not depend on the threads.
py::dict flatten(const GrownTree& tree, int64_t outputs) {
  std::vector<const GrownNode*> nodes = {&tree[0].front()};
  std::vector<int32_t> first_child, first_listed, categories;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const GrownNode& node = *nodes[i];
    first_child.push_back(nodes.size());
    first_listed.push_back(categories.size());
    nodes.insert(nodes.end(), node.children.begin(), node.children.end());
    categories.insert(categories.end(), node.listed.begin(), node.listed.end());
  }
  const auto array_of = [](const auto& values) { return py::array(values.size(), values.data()); };
  const auto field = [&](auto get) {
    py::array_t<std::decay_t<decltype(std::invoke(get, nodes[0]))>> array(nodes.size());
    std::transform(nodes.begin(), nodes.end(), array.mutable_data(),
                   [&](const GrownNode* node) { return std::invoke(get, node); });
    return array;
  };
  py::array_t<double> value({std::ssize(nodes), outputs});
  double* row = value.mutable_data();
  for (const GrownNode* node : nodes) {
    std::fill_n(row, outputs, 0.0);
    for (const auto& [label, total] : node->totals) row[label] = total;
    row += outputs;
  }
  return py::dict(
      "feature"_a = field(&GrownNode::column), "threshold"_a = field(&GrownNode::threshold),
      "first_child"_a = array_of(first_child),
      "n_children"_a =
          field([](const GrownNode* node) -> int32_t { return node->children.size(); }),
      "missing_branch"_a = field(&GrownNode::missing_branch),
      "unseen_branch"_a = field(&GrownNode::unseen_branch),
      "first_listed"_a = array_of(first_listed),
      "n_listed"_a = field([](const GrownNode* node) -> int32_t { return node->listed.size(); }),
      "listed"_a = array_of(categories), "n_node_samples"_a = field(&GrownNode::count),
      "weighted_n_node_samples"_a = field(&GrownNode::weight),
      "impurity"_a = field(&GrownNode::impurity), "totals"_a = value);
}

Options read_options(const py::object& from) {
  const auto limit = [&](const char* name) {
    return from.attr(name).cast<std::optional<int64_t>>().value_or(INT64_MAX);
  };
  return {
      .learner =
          enum_named<Learner>(from.attr("learner").cast<std::string>(), {"cart", "id3", "c45"}),
      .criterion =
          enum_named<Criterion>(from.attr("criterion").cast<std::string>(),
                                {"gini", "entropy", "squared_error", "absolute_error", "poisson"}),
      .max_depth = limit("max_depth"),
      .max_leaves = limit("max_leaves"),
      .max_features = limit("max_features"),
      .min_cases_to_split = limit("min_cases_to_split"),
      .min_leaf_cases = limit("min_leaf_cases"),
      .min_leaf_weight = from.attr("min_leaf_weight").cast<double>(),
      .min_decrease = from.attr("min_decrease").cast<double>(),
      .seed = from.attr("seed").cast<uint64_t>(),
  };
}

py::dict grow_tree(const py::array& cells, const Vector<int32_t>& n_categories,
                   const std::optional<Vector<int32_t>>& labels, int32_t n_classes,
                   const std::optional<Vector<double>>& targets,
                   const std::optional<Vector<double>>& weights, const py::object& options,
                   int threads) {
  const Problem problem = {view_of(cells),       span_of<int32_t>(n_categories),
                           span_of(labels),      n_classes,
                           span_of(targets),     span_of(weights),
                           read_options(options)};
  const size_t rows = problem.cells.rows;
  if (rows > INT32_MAX) throw py::value_error("a tree takes at most 2,147,483,647 rows");
  if (problem.cells.cells() == 0 || problem.labels.size() + problem.targets.size() != rows ||
      (weights && problem.weights.size() != rows) ||
      std::ssize(problem.n_categories) != problem.cells.columns) {
    throw py::value_error("the arrays' sizes do not match");
  }
  GrownTree tree;
  run_released(threads, [&](ThreadPool& pool) { tree = grow(problem, pool); });
  return flatten(tree, std::max(n_classes, 1));
}

}  // namespace

void bind_tree(py::module_& module) {
  module.def("grow_tree", &grow_tree, "cells"_a, "n_categories"_a, "labels"_a, "n_classes"_a,
             "targets"_a, "weights"_a, "options"_a, "threads"_a);
}

}  // namespace fastml
