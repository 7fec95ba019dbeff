#include "text/training.h"

#include <algorithm>

#include "text/entities.h"
#include "text/parser.h"
#include "text/word_features.h"

namespace fastml::text {
namespace {

// One thread's scratch memory.
struct Workspace {
  Workspace(const Corpus& corpus, const Dictionary& dictionary)
      : corpus(corpus), dictionary(dictionary), segmenter(dictionary, corpus.text) {}

  const Words& read(int64_t number, const std::optional<Tags>& tags) {
    const Span sentence = corpus.sentences[number];
    words.read(corpus.text, sentence.of(corpus.words), dictionary);
    if (tags) words.set_tags(sentence.of(tags->of_word), tags->upos);
    return words;
  }

  const Corpus& corpus;
  const Dictionary& dictionary;
  Segmenter segmenter;
  Words words;
  Sequence sequence;
  Viterbi viterbi;
  Parser parser;
};

using Learn = std::function<void(Workspace&, Perceptron&, int64_t sentence)>;
using Test = std::function<void(Workspace&, const Weights&, int64_t sentence)>;

// With `test`, each member leaves out a stretch of the sentences, and is then tested on it.
// Neighbouring sentences share names and topics, so a fold is a stretch and not a sample.
Table train_members(const Corpus& corpus, const Lesson& lesson, ThreadPool& pool,
                    const Learn& learn, const Test& test = {}) {
  std::vector<Buffer<int16_t>> members(lesson.members);
  const int64_t count = corpus.sentences.size();
  pool.run(lesson.members, pool.workers_for(1e12), [&](int64_t member, int worker) {
    std::vector<int64_t> kept, left_out;
    for (int64_t i = 0; i < count; ++i) {
      const bool is_left_out =
          test && count > 1 && lesson.members > 1 && i * lesson.members / count == member;
      (is_left_out ? left_out : kept).push_back(i);
    }
    Schedule schedule = lesson.schedule;
    schedule.seed += member * kGoldenRatio;
    Workspace own(corpus, lesson.dictionary);
    Perceptron perceptron(lesson.shape, schedule);
    members[member] = perceptron.train(kept, [&](int64_t sentence) {
      pool.checkpoint(worker);
      learn(own, perceptron, sentence);
      lesson.steps_done.fetch_add(1, std::memory_order_relaxed);
    });
    if (left_out.empty()) return;
    const Table table = quantized(lesson.shape, {&members[member], 1});
    for (int64_t sentence : left_out) {
      pool.checkpoint(worker);
      test(own, table.weights(), sentence);
    }
  });
  return quantized(lesson.shape, members);
}

}  // namespace

Table train_segmenter(const Corpus& corpus, const Lesson& lesson, Habits& habits,
                      ThreadPool& pool) {
  std::vector<uint8_t> starts_word(corpus.text.size());
  for (Span word : corpus.words) starts_word[word.start] = true;
  habits = Segmenter(lesson.dictionary, corpus.text).find_habits(corpus.sentences, starts_word);
  return train_members(corpus, lesson, pool, [&](Workspace& own, Perceptron& model, int64_t i) {
    own.segmenter.learn(corpus.sentences[i], starts_word, model);
  });
}

Table train_tagger(const Corpus& corpus, std::span<const int32_t> gold, std::optional<Tags> first,
                   const Lesson& lesson, std::span<int32_t> jackknifed, ThreadPool& pool) {
  const auto describe = [&](Workspace& own, int64_t i) -> const Sequence& {
    (first ? describe_for_retagging : describe_for_tags)(own.read(i, first), own.sequence);
    return own.sequence;
  };
  const auto learn = [&](Workspace& own, Perceptron& model, int64_t i) {
    own.viterbi.learn(model, describe(own, i), corpus.sentences[i].of(gold));
  };
  const auto test = [&](Workspace& own, const Weights& weights, int64_t i) {
    const Labels& tags = own.viterbi.decode(weights, describe(own, i));
    std::ranges::copy(tags, corpus.sentences[i].of(jackknifed).begin());
  };
  std::ranges::copy(gold, jackknifed.begin());
  return train_members(corpus, lesson, pool, learn, test);
}

Table train_entities(const Corpus& corpus, const Tags& tags, std::span<const int32_t> gold,
                     const Lesson& lesson, ThreadPool& pool) {
  return train_members(corpus, lesson, pool, [&](Workspace& own, Perceptron& model, int64_t i) {
    describe_for_entities(own.read(i, tags), own.sequence);
    own.viterbi.learn(model, own.sequence, with_ends(corpus.sentences[i].of(gold)));
  });
}

Table train_arcs(const Corpus& corpus, const Tags& tags, std::span<const int32_t> heads,
                 const Lesson& lesson, ThreadPool& pool) {
  std::vector<std::vector<Action>> actions;
  for (Span sentence : corpus.sentences) {
    pool.checkpoint();
    actions.push_back(oracle(sentence.of(heads)));
  }
  return train_members(corpus, lesson, pool, [&](Workspace& own, Perceptron& model, int64_t i) {
    own.parser.learn(model, own.read(i, tags), actions[i]);
  });
}

Table train_relations(const Corpus& corpus, const Tags& tags, std::span<const int32_t> heads,
                      std::span<const int32_t> gold, const Lesson& lesson, ThreadPool& pool) {
  return train_members(corpus, lesson, pool, [&](Workspace& own, Perceptron& model, int64_t i) {
    const Span sentence = corpus.sentences[i];
    Labels labels;
    for (int word : describe_for_relations(own.read(i, tags), sentence.of(heads), own.sequence)) {
      labels.push_back(sentence.of(gold)[word]);
    }
    own.viterbi.learn(model, own.sequence, labels);
  });
}

}  // namespace fastml::text
