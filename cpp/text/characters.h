// Text as the kernels see it. Python looks up each character's kind and folded form, so that no
// Unicode table is compiled in.
#pragma once

#include <cstdint>
#include <span>

namespace fastml::text {

// In the order of Kind in fastml/text/_characters.py. Kind 0 stands for the edge of a text.
enum class Kind : uint8_t {
  kEdge,
  kSpace,
  kLineBreak,
  kMark,    // attaches to the character before it
  kJoiner,  // the same, and joins two emoji
  kLower,
  kUpper,
  kHan,
  kHiragana,
  kKatakana,
  kLetter,
  kDigit,
  kNumeral,
  kStop,  // may end a sentence
  kPause,
  kOpen,
  kClose,
  kQuote,  // opens or closes
  kPunctuation,
  kSymbol,
  kEmoji,
  kFlagHalf,
};
inline constexpr int kKinds = 32;

struct Character {
  static constexpr int kCodeBits = 21;

  uint32_t bits;

  // The code point in lower case, at normal width, and in the dictionary's own variant.
  uint32_t code() const { return bits & ((1 << kCodeBits) - 1); }
  Kind kind() const { return Kind(bits >> kCodeBits & (kKinds - 1)); }

  bool is_space() const { return kind() == Kind::kSpace || kind() == Kind::kLineBreak; }
  bool is_mark() const { return kind() == Kind::kMark || kind() == Kind::kJoiner; }
  // Whether it belongs to a script that puts spaces between its words.
  bool is_alphanumeric() const {
    return kind() == Kind::kLower || kind() == Kind::kUpper || kind() == Kind::kDigit;
  }
};

using Text = std::span<const Character>;

// The places from `start` up to `end`: characters of a text, or words of a list.
struct Span {
  int64_t start, end;

  int64_t size() const { return end - start; }
  template <class T>
  std::span<T> of(std::span<T> all) const {
    return all.subspan(start, size());
  }
};

using Spans = std::span<const Span>;

// Whether a reader sees the character at `at` as part of the one before it.
inline bool continues_grapheme(Text text, int64_t at) {
  if (at == 0 || text[at - 1].is_space()) return false;
  const bool is_joined = text[at - 1].kind() == Kind::kJoiner && text[at].kind() == Kind::kEmoji;
  return is_joined || text[at].is_mark();
}

}  // namespace fastml::text
