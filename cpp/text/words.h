// A sentence's words, as the values that features are made of.
#pragma once

#include <vector>

#include "text/dictionary.h"

namespace fastml::text {

// The universal tags that features count. Python numbers the others after these.
enum Upos : uint8_t { kNoUpos, kPunctuation, kVerb, kNoun, kProperNoun };

struct Word {
  uint32_t form;
  uint32_t prefixes[3], suffixes[4];  // of one character and up
  uint32_t shape;                     // its kinds of character, without repeats
  uint8_t length;
  uint8_t spacing;           // whether there is a space before it, and after it
  Entry entry, first, last;  // in the dictionary: itself, and its outer characters
  Entry stem;                // all but its last character
  // The dictionary's tag for it and the next word together. Then the tag of an entry of several
  // words that it is in, with whether it is that entry's first word and its last.
  uint8_t pair;
  uint16_t phrase;
  uint8_t usual_tags[3];  // of its first, middle and last characters
  // These are set with the tags.
  uint16_t tag;  // from 1
  uint8_t upos;
  uint16_t marks_before, verbs_before;
  uint16_t next_mark;  // the place of the next punctuation, or of the sentence's end
};

class Words {
 public:
  // Blank words lie beyond each end, so that features need not test for it.
  static constexpr int kPadding = 3;

  void read(Text text, Spans spans, const Dictionary& dictionary);
  void set_tags(std::span<const int32_t> tags, std::span<const uint8_t> upos_of_tag);

  int size() const { return words_.size() - 2 * kPadding; }
  const Word& operator[](int64_t place) const { return words_[kPadding + place]; }

 private:
  std::vector<Word> words_;
};

}  // namespace fastml::text
