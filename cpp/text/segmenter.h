// Words, as a label for each grapheme: it begins a word, is inside one, ends one, or is one.
#pragma once

#include <array>
#include <vector>

#include "text/dictionary.h"
#include "text/sequences.h"

namespace fastml::text {

inline constexpr int kWordLabels = 4;

// What a treebank does between two kinds of character, with or without a space: the bits say
// whether it ever joins them and whether it ever parts them. What it never does is banned.
using Habits = std::array<uint8_t, 2 * kKinds * kKinds>;

// Holds one thread's scratch memory.
class Segmenter {
 public:
  Segmenter(const Dictionary& dictionary, Text text) : dictionary_(dictionary), text_(text) {}

  void add_words(Span piece, const Weights& weights, const Habits& habits,
                 const Dictionary& user_words, std::vector<Span>& words);

  // `starts_word` has a flag for each character of the text.
  Habits find_habits(Spans pieces, std::span<const uint8_t> starts_word);
  void learn(Span piece, std::span<const uint8_t> starts_word, Perceptron& perceptron);

 private:
  struct Grapheme {
    Span span;
    uint32_t code;   // the same for every digit
    uint32_t shape;  // its kind, and whether a space is before it
    // Hashes of the run of its kind that it is in: up to here, and from here on.
    uint32_t run_before, run_after;
  };

  struct Match {
    uint8_t length = 0;
    Entry entry;

    uint32_t tagged() const { return length << 8 | entry.tag; }
    uint32_t rated() const { return length << 8 | entry.rarity / 8; }
  };

  // What the dictionary says of a character.
  struct Matches {
    Match starting, ending, around;  // the longest of each
    Match single, pair;              // the words of one and of two characters that start here
    Match chosen;                    // its word in the likeliest way to cut the piece
    uint8_t offset = 0;              // its place in that word
    uint8_t usual_tag = 0;
    int32_t cost = 0;  // of the likeliest cut of all that is before it
    Match arriving;    // the last word of that cut
  };

  static constexpr int kPadding = 3;

  int64_t size() const { return graphemes_.size() - 2 * kPadding; }
  const Grapheme& grapheme(int64_t i) const { return graphemes_[kPadding + i]; }
  int habit_before(int64_t i) const;

  void read_graphemes(Span piece);
  void match_dictionary(Span piece);
  void describe(Span piece);
  void ban_by_habit(const Habits& habits);
  void keep_whole(Span word);
  void keep_user_words(Span piece, const Dictionary& user_words);

  const Dictionary& dictionary_;
  Text text_;
  std::vector<Grapheme> graphemes_;
  std::vector<Matches> matches_;
  Sequence sequence_;
  Viterbi viterbi_;
  Labels gold_;
};

}  // namespace fastml::text
