#include "bindings/python.h"

#include <pybind11/stl.h>

#include <thread>

namespace fastml {
namespace {

// Once Python is exiting, it ends any daemon thread that asks for the GIL by unwinding its stack.
// That would abort the process here, so such a thread sleeps until the exit instead.
void take_gil(PyThreadState* state) {
  struct SleepIfUnwound {
    bool is_unwound = true;
    ~SleepIfUnwound() {
      while (is_unwound) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.is_unwound = false;
}

struct Interrupted {};

}  // namespace

py::dtype dtype_of(Element element) {
  return with_type(element, []<class T>(T) {
    constexpr int kNumPyHalf = 23;
    if constexpr (std::is_same_v<T, Half>) {
      return py::dtype(kNumPyHalf);
    } else {
      return py::dtype::of<T>();
    }
  });
}

MatrixView view_of(const py::array& array) {
  const bool is_aligned = array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  const py::dtype dtype = array.dtype();
  const bool is_usable = array.ndim() == 2 && is_aligned && dtype.byteorder() != '>';
  for (Element element :
       {Element::kFloat32, Element::kFloat64, Element::kUint8, Element::kFloat16}) {
    if (is_usable && dtype.num() == dtype_of(element).num()) {
      return {static_cast<const std::byte*>(array.data()),
              element,
              array.shape(0),
              array.shape(1),
              array.strides(0),
              array.strides(1)};
    }
  }
  throw py::type_error("expected an aligned matrix of uint8 or floats");
}

SparseArrays::SparseArrays(const py::handle& matrix)
    : starts_(matrix.attr("indptr")),
      columns_(matrix.attr("indices")),
      values_(matrix.attr("data")) {
  view_ = {span_of<int64_t>(starts_), span_of<int32_t>(columns_), span_of<double>(values_),
           matrix.attr("shape").cast<std::pair<int64_t, int64_t>>().second};
  view_.check();
}

void run_released(int threads, const std::function<void(ThreadPool&)>& work, py::handle check) {
  PyThreadState* state = nullptr;
  ThreadPool pool(threads, [&] {
    take_gil(state);
    if (PyErr_CheckSignals() == 0 && !check.is_none()) Py_XDECREF(PyObject_CallNoArgs(check.ptr()));
    const bool is_interrupted = PyErr_Occurred();
    PyEval_SaveThread();
    if (is_interrupted) throw Interrupted();
  });
  std::exception_ptr error;
  state = PyEval_SaveThread();
  try {
    work(pool);
  } catch (...) {
    error = std::current_exception();
  }
  take_gil(state);
  if (PyErr_Occurred()) throw py::error_already_set();
  if (error) std::rethrow_exception(error);
}

}  // namespace fastml
