#include <pybind11/stl.h>

#include "bindings/python.h"
#include "core/tier.h"

PYBIND11_MODULE(native, module) {
  using namespace fastml;
  module.doc() = "The C++ kernels. fastml/_kernels/native.pyi describes them.";
  module.attr("LARGEST_VALUE") = kLargestValue;
  py::register_local_exception<BadValue>(module, "BadValueError", PyExc_ValueError);
  module.def("supported_tiers", [] {
    std::vector<std::string_view> names;
    for (Tier tier : supported_tiers()) names.push_back(name_of(tier));
    return names;
  });
  bind_neighbors(module);
  bind_sparse_neighbors(module);
  bind_tree(module);
  bind_words(module);
}
