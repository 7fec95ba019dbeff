// What the bindings of the dense and the sparse index share: metrics by name, and results as
// arrays.
#pragma once

#include <pybind11/stl.h>

#include "bindings/python.h"
#include "neighbors/search.h"

namespace fastml {

// Forces one strategy on a search, and keeps its statistics.
struct Trace {
  std::optional<neighbors::StrategyKind> forced;
  neighbors::Statistics statistics = {};
};

inline const neighbors::Kernels& kernels_named(std::string_view tier) {
  return neighbors::kernels_for(supported_tier_named(tier));
}

neighbors::Metric metric_of(const std::string& name, double p,
                            const std::optional<Vector<double>>& weights,
                            const std::optional<Vector<double>>& caps = {});

// One search of so many queries, which `run` makes without the GIL.
struct SearchCall {
  // The distances and the rows, as matrices.
  py::tuple nearest(int64_t k) const;
  // The distances and the rows, and where each query's start. There is one radius, or one a query.
  py::tuple within(const Vector<double>& radii) const;

  int64_t queries;
  int threads;
  Trace* trace;
  std::function<neighbors::Statistics(neighbors::Goal, const neighbors::ResultSink&, ThreadPool&)>
      run;
};

}  // namespace fastml
