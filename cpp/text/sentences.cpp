#include "text/sentences.h"

#include <algorithm>
#include <string_view>

namespace fastml::text {
namespace {

// Whether the spaces between two words end a line of its own, and not one that was wrapped. A
// wrapped line ends in a comma, or is followed by a small letter.
bool is_paragraph_break(Text text, Span gap) {
  int breaks = 0;
  for (int64_t i = gap.start; i < gap.end; ++i) {
    const bool is_after_return = text[i].code() == '\n' && text[i - 1].code() == '\r';
    breaks += text[i].kind() == Kind::kLineBreak && !is_after_return;
  }
  const bool is_wrapped =
      text[gap.start - 1].kind() == Kind::kPause || text[gap.end].kind() == Kind::kLower;
  return breaks > (is_wrapped ? 1 : 0);
}

// How sure it is that a word starts at `at`. Higher is also nearer to a sentence's start.
int cut_quality(Text text, int64_t at) {
  if (text[at].is_space() || continues_grapheme(text, at)) return 0;
  const Kind before = text[at - 1].kind();
  if (text[at].kind() == Kind::kHan && before == Kind::kStop) return 5;
  if (text[at].kind() == Kind::kHan && before == Kind::kPause) return 4;
  if (text[at - 1].is_space()) return text[at - 2].is_alphanumeric() ? 4 : 3;
  return before != text[at].kind() ? 2 : 1;
}

// The last of the best places in the second half of the longest stretch allowed.
int64_t best_cut(int64_t start, int64_t limit, auto quality) {
  int64_t best = start + limit;
  for (int64_t at = best - 1; at > start + limit / 2; --at) {
    if (quality(at) > quality(best)) best = at;
  }
  return best;
}

bool is_all(Text word, auto test) {
  return std::ranges::all_of(word, [&](Character each) { return each.is_mark() || test(each); });
}

bool is_stop(Character character) { return character.kind() == Kind::kStop; }

bool may_close(Character character) {
  const Kind kind = character.kind();
  return kind == Kind::kStop || kind == Kind::kClose || kind == Kind::kQuote ||
         kind == Kind::kEmoji || kind == Kind::kFlagHalf;
}

// Whether a full stop after this word, and before `next`, is likelier to mark an abbreviation. The
// segmenter keeps the stop on those that its treebank has.
bool is_abbreviation(Text word, Character next) {
  constexpr std::string_view kTitles[] = {"capt", "col", "dr",   "gen", "gov", "lt",  "mr", "mrs",
                                          "ms",   "mt",  "prof", "rev", "sen", "sgt", "st"};
  if (word.empty() || word.size() > 4 || word[0].kind() != Kind::kUpper) return false;
  return next.kind() == Kind::kLower || std::ranges::any_of(kTitles, [&](std::string_view title) {
           return std::ranges::equal(word, title, {}, &Character::code);
         });
}

// Follows the words of a sentence, and says before each whether the sentence has ended.
class SentenceEnd {
 public:
  explicit SentenceEnd(Text text) : text_(text) {}

  bool is_before(Span word) {
    const bool has_ended = last_.end > 0 && decide(word);
    if (has_ended) *this = SentenceEnd(text_);
    const Text letters = word.of(text_);
    if (is_stop(letters.back()) && is_all(letters, is_stop)) {
      stop_ = word;
      before_stop_ = last_.end == word.start ? last_ : Span{};
    } else if (!is_all(letters, may_close)) {
      stop_ = {};
    }
    is_in_quotes_ ^= letters[0].code() == '"';
    last_ = word;
    return has_ended;
  }

 private:
  bool decide(Span word) const {
    const Span gap = {last_.end, word.start};
    if (gap.size() > 0 && is_paragraph_break(text_, gap)) return true;
    if (stop_.size() == 0) return false;

    const Character next = text_[word.start];
    if (next.kind() == Kind::kPause) return false;
    if (is_all(word.of(text_), may_close)) {
      // A straight quote opens the next sentence if a space is before it, or none is open.
      return next.kind() == Kind::kQuote &&
             (gap.size() > 0 || (next.code() == '"' && !is_in_quotes_));
    }
    // As in example.com, 3.5 and page?id=1.
    const uint32_t stop = text_[stop_.end - 1].code();
    const bool is_inside = gap.size() == 0 && last_.end == stop_.end && next.is_alphanumeric();
    if (is_inside && stop < 128 && before_stop_.size() > 0 &&
        text_[before_stop_.end - 1].is_alphanumeric())
      return false;
    if (stop == '.' && last_.end == stop_.end && is_abbreviation(before_stop_.of(text_), next))
      return false;
    // As in: "Why?" she asked. An ellipsis ends a sentence only before a capital.
    const bool is_ellipsis =
        stop == U'\u2026' || (stop == '.' && stop_.end > 1 && text_[stop_.end - 2].code() == '.');
    if (is_ellipsis && last_.end == stop_.end) return next.kind() == Kind::kUpper;
    return last_.end == stop_.end || next.kind() != Kind::kLower;
  }

  Text text_;
  Span last_ = {}, stop_ = {};  // the stop is followed by nothing but closing marks
  Span before_stop_ = {};       // the word that the stop is attached to
  bool is_in_quotes_ = false;
};

}  // namespace

void add_pieces(Text text, Span document, std::vector<Span>& pieces) {
  int64_t start = document.start;
  const auto add_up_to = [&](int64_t end) {
    while (start < end) {
      const auto quality = [&](int64_t at) { return cut_quality(text, at); };
      const bool fits = end - start <= kMaxPieceCharacters;
      pieces.push_back({start, fits ? end : best_cut(start, kMaxPieceCharacters, quality)});
      start = pieces.back().end;
    }
  };
  int64_t gap = -1;  // where the latest spaces began, after the first word
  for (int64_t at = document.start; at < document.end; ++at) {
    if (text[at].is_space()) continue;
    if (gap >= 0 && gap < at && is_paragraph_break(text, {gap, at})) add_up_to(at);
    gap = at + 1;
  }
  add_up_to(document.end);
}

void add_sentences(Text text, Spans words, Span document, bool splits,
                   std::vector<Span>& sentences) {
  const auto follows_pause = [&](int64_t at) {
    return text[words[at - 1].start].kind() == Kind::kPause;
  };
  SentenceEnd end(text);
  int64_t start = document.start;
  for (int64_t at = start; at < document.end; ++at) {
    const bool has_ended = splits && end.is_before(words[at]);
    if (has_ended || at - start == kMaxSentenceWords) {
      sentences.push_back(
          {start, has_ended ? at : best_cut(start, kMaxSentenceWords, follows_pause)});
      start = sentences.back().end;
    }
  }
  if (start < document.end) sentences.push_back({start, document.end});
}

}  // namespace fastml::text
