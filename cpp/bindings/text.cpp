// The module fastml._kernels.text. It checks every array, since a model file may hold anything.
#include <pybind11/stl.h>

#include "bindings/python.h"
#include "text/parser.h"
#include "text/sentences.h"
#include "text/training.h"
#include "text/word_features.h"

namespace fastml {
namespace {

using namespace py::literals;
using namespace text;

using Numbers = Vector<int32_t>;

void require(bool holds, const std::string& what) {
  if (!holds) throw py::value_error("bad " + what);
}

// The array's bytes as a struct of its elements.
template <class T, class Element>
std::span<const T> structs_of(const Vector<Element>& array) {
  return {reinterpret_cast<const T*>(array.data()), array.nbytes() / sizeof(T)};
}

Spans checked_spans(const Vector<int64_t>& array, int64_t limit, int64_t shortest,
                    int64_t longest = INT64_MAX) {
  const Spans spans = structs_of<Span>(array);
  require(std::ranges::all_of(spans,
                              [&](Span span) {
                                return 0 <= span.start && span.start <= span.end &&
                                       span.end <= limit && span.size() >= shortest &&
                                       span.size() <= longest;
                              }),
          "spans");
  return spans;
}

std::span<const int32_t> checked_labels(const Numbers& array, size_t size, int low, int limit) {
  const auto labels = structs_of<int32_t>(array);
  const auto is_label = [&](int label) { return low <= label && label < limit; };
  require(labels.size() == size && std::ranges::all_of(labels, is_label), "labels");
  return labels;
}

// Python's view of a corpus: characters, words and sentences.
using CorpusArrays = std::tuple<Vector<uint32_t>, Vector<int64_t>, Vector<int64_t>>;

Corpus corpus_of(const CorpusArrays& arrays) {
  const Text text = structs_of<Character>(std::get<0>(arrays));
  const Spans words = checked_spans(std::get<1>(arrays), text.size(), 1);
  return {text, words, checked_spans(std::get<2>(arrays), words.size(), 1, kMaxParsedWords)};
}

using TagArrays = std::pair<Numbers, Vector<uint8_t>>;

Tags tags_of(const TagArrays& arrays, const Corpus& corpus) {
  return {checked_labels(arrays.first, corpus.words.size(), 0, arrays.second.size()),
          structs_of<uint8_t>(arrays.second)};
}

// Python has checked that each sentence is a tree.
std::span<const int32_t> heads_of(const Numbers& array, const Corpus& corpus) {
  const auto heads = checked_labels(array, corpus.words.size(), -1, kMaxParsedWords);
  for (Span sentence : corpus.sentences) {
    require(std::ranges::max(sentence.of(heads)) < sentence.size(), "heads");
  }
  return heads;
}

py::array_t<int64_t> array_of(const std::vector<Span>& spans) {
  return py::array_t<int64_t>({py::ssize_t(spans.size()), py::ssize_t(2)},
                              reinterpret_cast<const int64_t*>(spans.data()));
}

TableShape checked_shape(int labels, int64_t hashed_rows) {
  require(0 < labels && labels <= kMaxLabels && 0 < hashed_rows && hashed_rows <= 1 << 26,
          "table size");
  return {labels, hashed_rows};
}

Table table_of(const Vector<int8_t>& weights) {
  require(weights.ndim() == 2, "table");
  const int64_t labels = weights.shape(1);
  Table table(checked_shape(std::min<int64_t>(labels, INT32_MAX), weights.shape(0) - labels - 2));
  for (int64_t row = 0; row < table.shape.rows(); ++row) {
    std::copy_n(weights.data() + row * labels, labels, &table.cells[row * table.shape.width()]);
  }
  return table;
}

py::array_t<int8_t> array_of_table(const Table& table) {
  const int64_t labels = table.shape.labels;
  py::array_t<int8_t> weights({table.shape.rows(), labels});
  int8_t* const out = weights.mutable_data();
  for (int64_t row = 0; row < table.shape.rows(); ++row) {
    std::copy_n(&table.cells[row * table.shape.width()], labels, out + row * labels);
  }
  return weights;
}

py::tuple segment_text(const Vector<uint32_t>& characters, const Vector<int64_t>& documents,
                       const Dictionary& dictionary, const Dictionary& user_words,
                       const Table& table, const Vector<uint8_t>& habit_array, bool splits,
                       int threads) {
  const Text text = structs_of<Character>(characters);
  const Spans spans = checked_spans(documents, text.size(), 0);
  const auto habits = structs_of<Habits>(habit_array);
  require(habits.size() == 1 && table.shape.labels == kWordLabels, "segmenter");
  Segmentation result;
  run_released(threads, [&](ThreadPool& pool) {
    result = segment(text, spans, dictionary, user_words, table.weights(), habits[0], splits, pool);
  });
  return py::make_tuple(array_of(result.words), array_of(result.sentences));
}

py::array_t<int32_t> annotate_words(const CorpusArrays& arrays, const Dictionary& dictionary,
                                    const Vector<uint8_t>& upos, const Table& tags,
                                    const Table& retags, const Table* entities, const Table* arcs,
                                    const Table* relations, int threads) {
  const Corpus corpus = corpus_of(arrays);
  require(tags.shape.labels == upos.size() && retags.shape.labels == upos.size(), "tagger");
  require(!arcs || arcs->shape.labels == kActions, "parser");
  const auto weights = [](const Table* table) {
    return table ? std::optional(table->weights()) : std::nullopt;
  };
  const Annotators annotators = {dictionary,        structs_of<uint8_t>(upos), tags.weights(),
                                 retags.weights(),  weights(entities),         weights(arcs),
                                 weights(relations)};
  const py::ssize_t size = corpus.words.size();
  py::array_t<int32_t> result({py::ssize_t(4), size});
  const std::span cells(result.mutable_data(), result.size());
  std::ranges::fill(cells, -1);
  const auto row = [&](int i) { return cells.subspan(i * size, size); };
  run_released(threads, [&](ThreadPool& pool) {
    annotate(corpus, annotators, {row(0), row(1), row(2), row(3)}, pool);
  });
  return result;
}

// The next three give one sentence's features, from which the NumPy reference decodes and learns.

Words words_of(const CorpusArrays& arrays, const Dictionary& dictionary,
               const std::optional<TagArrays>& tag_arrays, size_t number) {
  const Corpus corpus = corpus_of(arrays);
  require(number < corpus.sentences.size(), "sentence");
  const Span sentence = corpus.sentences[number];
  Words words;
  words.read(corpus.text, sentence.of(corpus.words), dictionary);
  if (tag_arrays) {
    const Tags tags = tags_of(*tag_arrays, corpus);
    words.set_tags(sentence.of(tags.of_word), tags.upos);
  }
  return words;
}

std::vector<std::vector<Feature>> tagger_features(const Words& words, bool is_second_look) {
  Sequence sequence;
  (is_second_look ? describe_for_retagging : describe_for_tags)(words, sequence);
  std::vector<std::vector<Feature>> features;
  for (int64_t i = 0; i < sequence.size(); ++i) {
    features.emplace_back(sequence.features(i).begin(), sequence.features(i).end());
  }
  return features;
}

std::vector<Feature> parser_features(const Words& words, const std::vector<int>& numbers) {
  std::vector<Action> actions;
  int shifted = 0, trees = 0;
  for (int number : numbers) {
    require(
        number == kShift ? shifted++ < words.size() : number > 0 && number < kActions && trees > 1,
        "actions");
    trees += number == kShift ? 1 : -1;
    actions.push_back(Action(number));
  }
  return Parser().features_after(words, actions);
}

// The settings of one task's training, and its progress.
struct Trainer {
  const Dictionary& dictionary;
  TableShape shape;
  Schedule schedule;
  int members, threads;
  py::function report;

  Table run(const std::function<Table(const Lesson&, ThreadPool&)>& train) const {
    std::atomic<int64_t> steps = 0;
    Table table;
    const auto work = [&](ThreadPool& pool) {
      table = train({dictionary, shape, schedule, members, steps}, pool);
    };
    run_released(threads, work, py::cpp_function([&] { report(steps.load()); }));
    return table;
  }

  std::span<const int32_t> gold_of(const Numbers& gold, const Corpus& corpus) const {
    return checked_labels(gold, corpus.words.size(), 0, shape.labels);
  }

  py::tuple segmenter(const CorpusArrays& arrays) const {
    const Text text = structs_of<Character>(std::get<0>(arrays));
    const Corpus corpus = {text, checked_spans(std::get<1>(arrays), text.size(), 1),
                           checked_spans(std::get<2>(arrays), text.size(), 1)};
    require(shape.labels == kWordLabels, "labels");
    Habits habits = {};
    Table table = run(
        [&](auto& lesson, auto& pool) { return train_segmenter(corpus, lesson, habits, pool); });
    return py::make_tuple(std::move(table), py::array_t<uint8_t>(habits.size(), habits.data()));
  }

  py::tuple tagger(const CorpusArrays& arrays, const Numbers& gold_array,
                   const std::optional<TagArrays>& first_arrays) const {
    const Corpus corpus = corpus_of(arrays);
    const auto gold = gold_of(gold_array, corpus);
    const auto first = first_arrays ? std::optional(tags_of(*first_arrays, corpus)) : std::nullopt;
    py::array_t<int32_t> jackknifed(gold.size());
    const std::span out(jackknifed.mutable_data(), gold.size());
    Table table = run([&](auto& lesson, auto& pool) {
      return train_tagger(corpus, gold, first, lesson, out, pool);
    });
    return py::make_tuple(std::move(table), jackknifed);
  }

  Table entities(const CorpusArrays& arrays, const TagArrays& tag_arrays,
                 const Numbers& gold_array) const {
    const Corpus corpus = corpus_of(arrays);
    const Tags tags = tags_of(tag_arrays, corpus);
    const auto gold =
        checked_labels(gold_array, corpus.words.size(), 0, 1 + (shape.labels - 1) / 4 * 2);
    return run(
        [&](auto& lesson, auto& pool) { return train_entities(corpus, tags, gold, lesson, pool); });
  }

  Table arcs(const CorpusArrays& arrays, const TagArrays& tag_arrays,
             const Numbers& head_array) const {
    const Corpus corpus = corpus_of(arrays);
    const Tags tags = tags_of(tag_arrays, corpus);
    const auto heads = heads_of(head_array, corpus);
    require(shape.labels == kActions, "labels");
    return run(
        [&](auto& lesson, auto& pool) { return train_arcs(corpus, tags, heads, lesson, pool); });
  }

  Table relations(const CorpusArrays& arrays, const TagArrays& tag_arrays,
                  const Numbers& head_array, const Numbers& gold_array) const {
    const Corpus corpus = corpus_of(arrays);
    const Tags tags = tags_of(tag_arrays, corpus);
    const auto heads = heads_of(head_array, corpus), gold = gold_of(gold_array, corpus);
    return run([&](auto& lesson, auto& pool) {
      return train_relations(corpus, tags, heads, gold, lesson, pool);
    });
  }
};

}  // namespace
}  // namespace fastml

PYBIND11_MODULE(text, module) {
  using namespace fastml;
  module.doc() = "The kernels of text analysis. fastml/_kernels/text.pyi describes them.";
  module.attr("MAX_LABELS") = kMaxLabels;
  module.attr("MAX_SENTENCE_WORDS") = kMaxSentenceWords;
  module.attr("MAX_STEPS") = kMaxSteps;
  module.attr("N_HABITS") = Habits().size();

  py::class_<Dictionary>(module, "Dictionary", py::module_local())
      .def(py::init([](const Vector<uint32_t>& words, const Vector<uint8_t>& entries) {
        return Dictionary(structs_of<uint32_t>(words), structs_of<Entry>(entries));
      }));
  py::class_<Table>(module, "Table", py::module_local())
      .def(py::init(&table_of))
      .def_property_readonly("n_labels", [](const Table& table) { return table.shape.labels; })
      .def("weights", &array_of_table);
  py::class_<Trainer>(module, "Trainer", py::module_local())
      .def(py::init([](const Dictionary& dictionary, int labels, int64_t rows, int epochs,
                       int margin, int dropout, int members, uint64_t seed, int threads,
                       py::function report) {
             require(members > 0 && 0 <= margin && margin <= kMaxWeight, "settings");
             const Schedule schedule = {epochs, margin, dropout, seed};
             return Trainer{dictionary, checked_shape(labels, rows), schedule, members, threads,
                            report};
           }),
           py::keep_alive<1, 2>(), "dictionary"_a, "labels"_a, "rows"_a, "epochs"_a, "margin"_a,
           "dropout"_a, "members"_a, "seed"_a, "threads"_a, "report"_a)
      .def("segmenter", &Trainer::segmenter)
      .def("tagger", &Trainer::tagger)
      .def("entities", &Trainer::entities)
      .def("arcs", &Trainer::arcs)
      .def("relations", &Trainer::relations);
  py::class_<Words>(module, "Words", py::module_local())
      .def(py::init(&words_of))
      .def("tagger_features", &tagger_features)
      .def("parser_features", &parser_features);
  module.def("segment", &segment_text);
  module.def("annotate", &annotate_words);
}
