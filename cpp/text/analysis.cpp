#include "text/analysis.h"

#include <algorithm>

#include "text/entities.h"
#include "text/parser.h"
#include "text/sentences.h"
#include "text/word_features.h"

namespace fastml::text {
namespace {

constexpr double kCyclesPerCharacter = 500, kCyclesPerWord = 4000, kCyclesPerParsedWord = 20000;

// Runs of items that are each worth a thread's while.
std::vector<Span> batches_of(Spans items, double cycles_each) {
  const int64_t enough = 4 * ThreadPool::range_length(cycles_each);
  std::vector<Span> batches;
  int64_t held = enough;
  for (int64_t i = 0; i < std::ssize(items); ++i) {
    if (held >= enough) {
      batches.push_back({i, i});
      held = 0;
    }
    held += items[i].size();
    ++batches.back().end;
  }
  return batches;
}

class Annotator {
 public:
  explicit Annotator(const Annotators& model) : model_(model) {}

  void annotate(const Corpus& corpus, Span sentence, const Annotations& out) {
    words_.read(corpus.text, sentence.of(corpus.words), model_.dictionary);
    describe_for_tags(words_, sequence_);
    words_.set_tags(label(model_.tags, sentence.of(out.tags)), model_.upos_of_tag);
    describe_for_retagging(words_, sequence_);
    words_.set_tags(label(model_.retags, sentence.of(out.tags)), model_.upos_of_tag);
    if (model_.entities) {
      describe_for_entities(words_, sequence_);
      write_iob2(viterbi_.decode(*model_.entities, sequence_), sentence.of(out.entities));
    }
    if (model_.arcs && model_.relations) parse(sentence.of(out.heads), sentence.of(out.relations));
  }

 private:
  std::span<int32_t> label(const Weights& weights, std::span<int32_t> out) {
    std::ranges::copy(viterbi_.decode(weights, sequence_), out.begin());
    return out;
  }

  void parse(std::span<int32_t> heads, std::span<int32_t> relations) {
    const Heads& found = parser_.parse(*model_.arcs, words_);
    std::ranges::transform(found, heads.begin(), [](int head) { return head + 1; });
    const std::vector<int> order = describe_for_relations(words_, found, sequence_);
    const Labels& labels = viterbi_.decode(*model_.relations, sequence_);
    for (size_t i = 0; i < order.size(); ++i) relations[order[i]] = labels[i];
  }

  const Annotators& model_;
  Words words_;
  Sequence sequence_;
  Viterbi viterbi_;
  Parser parser_;
};

}  // namespace

Segmentation segment(Text text, Spans documents, const Dictionary& dictionary,
                     const Dictionary& user_words, const Weights& weights, const Habits& habits,
                     bool splits_sentences, ThreadPool& pool) {
  std::vector<Span> pieces;
  for (Span document : documents) add_pieces(text, document, pieces);
  const std::vector<Span> batches = batches_of(pieces, kCyclesPerCharacter);
  std::vector<std::vector<Span>> words_of_batch(batches.size());
  const int workers = pool.workers_for(kCyclesPerCharacter * text.size());
  std::vector<Segmenter> segmenters(workers, {dictionary, text});
  pool.run(batches.size(), workers, [&](int64_t batch, int worker) {
    for (Span piece : batches[batch].of(Spans(pieces))) {
      segmenters[worker].add_words(piece, weights, habits, user_words, words_of_batch[batch]);
    }
  });

  Segmentation result;
  for (const auto& words : words_of_batch) {
    result.words.insert(result.words.end(), words.begin(), words.end());
  }
  int64_t end = 0;
  for (Span document : documents) {
    const int64_t start = end;
    while (end < std::ssize(result.words) && result.words[end].start < document.end) ++end;
    add_sentences(text, result.words, {start, end}, splits_sentences, result.sentences);
  }
  return result;
}

void annotate(const Corpus& corpus, const Annotators& annotators, const Annotations& out,
              ThreadPool& pool) {
  const double cycles = annotators.arcs ? kCyclesPerParsedWord : kCyclesPerWord;
  const std::vector<Span> batches = batches_of(corpus.sentences, cycles);
  const int workers = pool.workers_for(cycles * corpus.words.size());
  std::vector<Annotator> team(workers, Annotator(annotators));
  pool.run(batches.size(), workers, [&](int64_t batch, int worker) {
    for (Span sentence : batches[batch].of(corpus.sentences)) {
      team[worker].annotate(corpus, sentence, out);
    }
  });
}

}  // namespace fastml::text
