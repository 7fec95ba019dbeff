// Training each task. A model is the mean of a few perceptrons, which differ in their seeds or in
// the fold that they leave out. They train on separate threads, whose number changes no result.
#pragma once

#include <atomic>

#include "text/analysis.h"

namespace fastml::text {

struct Lesson {
  const Dictionary& dictionary;
  TableShape shape;
  Schedule schedule;
  int members;
  std::atomic<int64_t>& steps_done;  // sentences, over all epochs and members
};

// The corpus's sentences are spans of characters here, and may each hold several.
Table train_segmenter(const Corpus& corpus, const Lesson& lesson, Habits& habits, ThreadPool& pool);

// The words' tags, and each tag's universal tag.
struct Tags {
  std::span<const int32_t> of_word;
  std::span<const uint8_t> upos;
};

// Each member leaves out a fold, and writes its tags for that fold to `jackknifed`. Later tasks
// train on those, which are as often wrong as the tags of new text. With `first`, it trains the
// second look.
Table train_tagger(const Corpus& corpus, std::span<const int32_t> gold, std::optional<Tags> first,
                   const Lesson& lesson, std::span<int32_t> jackknifed, ThreadPool& pool);

Table train_entities(const Corpus& corpus, const Tags& tags, std::span<const int32_t> gold,
                     const Lesson& lesson, ThreadPool& pool);

// Here the root's head is -1, and the others count from 0 in their sentence.
Table train_arcs(const Corpus& corpus, const Tags& tags, std::span<const int32_t> heads,
                 const Lesson& lesson, ThreadPool& pool);
Table train_relations(const Corpus& corpus, const Tags& tags, std::span<const int32_t> heads,
                      std::span<const int32_t> gold, const Lesson& lesson, ThreadPool& pool);

}  // namespace fastml::text
