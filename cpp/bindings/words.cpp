#include <pybind11/stl.h>

#include "bindings/python.h"
#include "words/training.h"
#include "words/vocabulary.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace words;

using Rows = py::array_t<float, py::array::c_style>;

py::array_t<int32_t> encode(Vocabulary& vocabulary, const py::bytes& text, bool is_split) {
  const std::vector<int32_t> numbers = vocabulary.encode(std::string_view(text), is_split);
  return py::array_t<int32_t>(numbers.size(), numbers.data());
}

py::list words_of(const Vocabulary& vocabulary) {
  py::list words;
  for (int64_t i = 0; i < vocabulary.size(); ++i) words.append(vocabulary.word(i));
  return words;
}

void train_words(Rows inputs, Rows outputs, const Vector<int32_t>& text, const Vector<float>& keep,
                 const Vector<int32_t>& noise, int window, int negatives, bool is_skip_gram,
                 double first_rate, double last_rate, uint64_t seed, std::string_view tier,
                 int threads) {
  if (inputs.ndim() != 2 || inputs.shape(0) != keep.size() || inputs.shape(1) % kRowFloats ||
      outputs.size() != inputs.size() || noise.size() == 0 || window < 1 || negatives < 0) {
    throw py::value_error("the arrays' sizes do not match");
  }
  const Model model = {
      inputs.mutable_data(), outputs.mutable_data(), inputs.shape(1), window, negatives,
      is_skip_gram};
  const Lesson lesson = {span_of<int32_t>(text),
                         span_of<float>(keep),
                         span_of<int32_t>(noise),
                         first_rate,
                         last_rate,
                         seed};
  run_released(threads,
               [&](ThreadPool& pool) { train(model, lesson, supported_tier_named(tier), pool); });
}

}  // namespace

void bind_words(py::module_& module) {
  module.attr("ROW_FLOATS") = kRowFloats;
  py::class_<Vocabulary>(module, "Vocabulary", py::module_local())
      .def(py::init())
      .def("encode", &encode, "text"_a, "is_split"_a)
      .def("words", &words_of);
  module.def("train_words", &train_words, "inputs"_a.noconvert(), "outputs"_a.noconvert(), "text"_a,
             "keep"_a, "noise"_a, "window"_a, "negatives"_a, "is_skip_gram"_a, "first_rate"_a,
             "last_rate"_a, "seed"_a, "tier"_a, "threads"_a);
}

}  // namespace fastml
