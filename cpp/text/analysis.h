// The analysis of a text, on threads. Its results do not depend on their number.
#pragma once

#include <optional>
#include <vector>

#include "text/segmenter.h"

namespace fastml::text {

struct Segmentation {
  std::vector<Span> words;      // of characters
  std::vector<Span> sentences;  // of words
};

// No word or sentence crosses two documents.
Segmentation segment(Text text, Spans documents, const Dictionary& dictionary,
                     const Dictionary& user_words, const Weights& weights, const Habits& habits,
                     bool splits_sentences, ThreadPool& pool);

// Words that are already found.
struct Corpus {
  Text text;
  Spans words, sentences;
};

// What a model knows beyond segmenting. A task without weights is skipped.
struct Annotators {
  const Dictionary& dictionary;
  std::span<const uint8_t> upos_of_tag;
  Weights tags, retags;
  std::optional<Weights> entities, arcs, relations;
};

// Each has a value for every word. Heads count from 1 in their sentence, and the root has head 0
// and no relation.
struct Annotations {
  std::span<int32_t> tags, entities, heads, relations;
};

void annotate(const Corpus& corpus, const Annotators& annotators, const Annotations& out,
              ThreadPool& pool);

}  // namespace fastml::text
