#include "text/words.h"

#include <algorithm>

#include "text/features.h"

namespace fastml::text {
namespace {

constexpr int kLongestCounted = 8;

// Numbers differ too much to learn one by one, and a treebank has few emoji.
uint32_t code_of(Character character) {
  if (character.kind() == Kind::kDigit) return '0';
  return character.kind() >= Kind::kEmoji ? '*' : character.code();
}

Word word_of(Text letters) {
  Word word = {};
  const int64_t size = letters.size();
  uint64_t form = kGoldenRatio, shape = kGoldenRatio;
  Kind last_kind = Kind::kEdge;
  for (Character letter : letters) {
    const Kind kind = std::min(letter.kind(), Kind::kSymbol);
    form = mixed(form, code_of(letter));
    if (kind != last_kind && !letter.is_mark()) shape = mixed(shape, kind);
    last_kind = kind;
  }
  word.form = form >> 32;
  word.shape = shape >> 32;
  word.length = std::min<int64_t>(size, kLongestCounted);

  uint32_t prefix = 0, suffix = 0;
  for (int64_t i = 0; i < std::ssize(word.suffixes); ++i) {
    prefix = hashed(prefix, i < size ? code_of(letters[i]) : 0);
    suffix = hashed(suffix, i < size ? code_of(letters[size - 1 - i]) : 0);
    if (i < std::ssize(word.prefixes)) word.prefixes[i] = prefix;
    word.suffixes[i] = suffix;
  }
  return word;
}

// Finds the entries that start with the first of these words.
void look_up(Text text, Spans spans, const Dictionary& dictionary, Word* words) {
  const int64_t start = spans[0].start, size = spans[0].size();
  size_t last = 0, phrase_last = 0;
  uint8_t phrase_tag = 0;
  const int64_t length = std::min<int64_t>(kLongestEntry, text.size() - start);
  dictionary.match(text.subspan(start, length), [&](int64_t length, Entry entry) {
    if (length == 1) words->first = entry;
    if (length == size - 1 && size > 2) words->stem = entry;
    while (last + 1 < spans.size() && spans[last].end < start + length) ++last;
    if (spans[last].end != start + length) return;
    if (last == 0) words->entry = entry;
    if (last == 1) words->pair = entry.tag;
    phrase_last = last;
    phrase_tag = entry.tag;
  });
  words->last = size == 1 ? words->first : dictionary.find(text.subspan(start + size - 1, 1));
  for (int i = 0; i < 3; ++i) {
    words->usual_tags[i] = dictionary.usual_tag(text[start + i * (size - 1) / 2]);
  }
  if (phrase_last == 0 || words[phrase_last].phrase) return;
  for (size_t i = 0; i <= phrase_last; ++i) {
    words[i].phrase = phrase_tag << 2 | (i == 0) << 1 | (i == phrase_last);
  }
}

}  // namespace

void Words::read(Text text, Spans spans, const Dictionary& dictionary) {
  words_.assign(spans.size() + 2 * kPadding, {});
  for (size_t i = 0; i < spans.size(); ++i) {
    Word& word = words_[kPadding + i] = word_of(spans[i].of(text));
    dictionary.prefetch(text.subspan(spans[i].start));
    const bool is_apart_before = i == 0 || spans[i - 1].end < spans[i].start;
    const bool is_apart_after = i + 1 == spans.size() || spans[i].end < spans[i + 1].start;
    word.spacing = 1 + 2 * is_apart_before + is_apart_after;
  }
  for (size_t i = 0; i < spans.size(); ++i) {
    look_up(text, spans.subspan(i), dictionary, &words_[kPadding + i]);
  }
}

void Words::set_tags(std::span<const int32_t> tags, std::span<const uint8_t> upos_of_tag) {
  Word* const words = &words_[kPadding];
  for (int i = 0; i < size(); ++i) {
    words[i].tag = tags[i] + 1;
    words[i].upos = upos_of_tag[tags[i]];
    words[i + 1].marks_before = words[i].marks_before + (words[i].upos == kPunctuation);
    words[i + 1].verbs_before = words[i].verbs_before + (words[i].upos == kVerb);
  }
  words[size()].next_mark = size();
  for (int i = size() - 1; i >= 0; --i) {
    words[i].next_mark = words[i].upos == kPunctuation ? i : words[i + 1].next_mark;
  }
}

}  // namespace fastml::text
