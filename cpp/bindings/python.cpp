#include "bindings/python.h"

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

MatrixView view_of(const py::array& array) {
  const bool is_aligned = array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  for (Element element : {Element::kFloat32, Element::kFloat64, Element::kUint8}) {
    const auto matches = [&](auto zero) {
      return py::isinstance<py::array_t<decltype(zero)>>(array);
    };
    if (array.ndim() == 2 && is_aligned && with_type(element, matches)) {
      return {static_cast<const std::byte*>(array.data()),
              element,
              array.shape(0),
              array.shape(1),
              array.strides(0),
              array.strides(1)};
    }
  }
  throw py::type_error("expected an aligned matrix of uint8, float32 or float64");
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
