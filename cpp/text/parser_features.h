// The parser's state, and its features: those of Zhang and Nivre (2011), for arc-standard, with
// spelling and with counts of punctuation and verbs.
#pragma once

#include "text/features.h"
#include "text/words.h"

namespace fastml::text {

// kLeft makes the second tree on the stack a dependent of the top one, and kRight the reverse.
enum Action : uint8_t { kShift, kLeft, kRight };

// The tree on top of the stack, and the next word to shift. A word of -1 is absent.
struct ParserState {
  int16_t head = -1, next = 0;
  int16_t start = 0;                                                 // the tree's first word
  int16_t left = -1, inner_left = -1, right = -1, inner_right = -1;  // its outer dependents
  uint8_t lefts = 0, rights = 0;                                     // their numbers, up to a cap
  uint32_t left_set = 0;  // a bit for the universal tag of each left dependent
};

// The features come in two groups, and each function returns their number.
inline constexpr int kMaxGroupFeatures = 64;

// These depend on three words alone, which many states share.
int describe_heads(const Words& words, int top, int second, int next, Feature* features);

// These look inside the top three trees.
int describe_trees(const Words& words, const ParserState& top, const ParserState& second,
                   const ParserState& third, Feature* features);

}  // namespace fastml::text
