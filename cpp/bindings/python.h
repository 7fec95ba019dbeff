// What every binding needs: NumPy arrays as views, and calls that release the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "core/matrix.h"
#include "core/sparse.h"
#include "core/thread_pool.h"

namespace fastml {

namespace py = pybind11;

template <class T>
using Vector = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const std::optional<Vector<T>>& vector) {
  return vector ? std::span<const T>(vector->data(), vector->size()) : std::span<const T>();
}

// `names` are in the order of the enum's values.
template <class Enum>
Enum enum_named(const std::string& name, std::initializer_list<std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw py::value_error("unknown name: " + name);
  return static_cast<Enum>(found - names.begin());
}

py::dtype dtype_of(Element element);

// Throws unless the array is an aligned matrix of uint8 or floats.
MatrixView view_of(const py::array& array);

// Holds the arrays of SciPy's CSR matrix, in the types of a view. Throws unless they are sound.
class SparseArrays {
 public:
  explicit SparseArrays(const py::handle& matrix);
  const SparseView& view() const { return view_; }

 private:
  Vector<int64_t> starts_;
  Vector<int32_t> columns_;
  Vector<double> values_;
  SparseView view_;
};

// Runs `work` without the GIL, on a pool that Ctrl-C stops. Only the main thread sees Ctrl-C, so
// `check`, unless it is None, is called now and then too, and stops the work if it raises.
void run_released(int threads, const std::function<void(ThreadPool&)>& work,
                  py::handle check = Py_None);

void bind_neighbors(py::module_& module);
void bind_sparse_neighbors(py::module_& module);
void bind_tree(py::module_& module);
void bind_words(py::module_& module);

}  // namespace fastml
