#include "text/segmenter.h"

#include "text/addresses.h"

namespace fastml::text {
namespace {

enum Label { kBegin, kInside, kEnd, kSingle };
constexpr uint8_t kStarts = 1 << kBegin | 1 << kSingle, kContinues = 1 << kInside | 1 << kEnd;

enum Habit : uint8_t { kJoins = 1, kParts = 2 };

constexpr uint32_t kAfterSpace = kKinds;
constexpr int kUnknownRarity = 100;

Kind kind_of(uint32_t shape) { return Kind(shape % kKinds); }

// Capitals and small letters make one run.
Kind run_kind_of(uint32_t shape) {
  return kind_of(shape) == Kind::kUpper ? Kind::kLower : kind_of(shape);
}

// Where the treebank shows nothing, a word is a run of letters or digits of one script.
Habit default_habit(uint32_t before, uint32_t after) {
  const Kind kind = run_kind_of(after);
  const bool is_run = after < kAfterSpace && kind == run_kind_of(before);
  return is_run && kind >= Kind::kLower && kind <= Kind::kNumeral ? kJoins : kParts;
}

bool is_emoji(uint32_t shape) { return kind_of(shape) >= Kind::kEmoji; }

}  // namespace

void Segmenter::read_graphemes(Span piece) {
  graphemes_.assign(kPadding, {{piece.start, piece.start}, 0, kAfterSpace, 0, 0});
  for (int64_t at = piece.start; at < piece.end; ++at) {
    const Character character = text_[at];
    if (character.is_space()) continue;
    Grapheme& last = graphemes_.back();
    const bool ends_flag = character.kind() == Kind::kFlagHalf && last.span.size() == 1 &&
                           last.span.end == at && kind_of(last.shape) == Kind::kFlagHalf;
    if (at > piece.start && (ends_flag || continues_grapheme(text_, at))) {
      last.span.end = at + 1;
      last.code = hashed(last.code, character.code());
      continue;
    }
    const uint32_t code = character.kind() == Kind::kDigit ? '0' : character.code();
    const uint32_t space = at == piece.start || last.span.end < at ? kAfterSpace : 0;
    graphemes_.push_back({{at, at + 1}, code, uint32_t(character.kind()) | space, 0, 0});
  }
  graphemes_.resize(graphemes_.size() + kPadding, {{piece.end, piece.end}, 0, kAfterSpace, 0, 0});

  // A script without spaces has no useful runs, so there each run is two characters long.
  const auto extend = [](uint32_t run, const Grapheme& before, const Grapheme& after, uint32_t own,
                         uint32_t neighbor) {
    if (default_habit(before.shape, after.shape) == kParts) return hashed(own);
    return hashed(run_kind_of(after.shape) == Kind::kLower ? run : neighbor, own);
  };
  for (size_t i = 1, j = graphemes_.size() - 2; i < graphemes_.size(); ++i, --j) {
    Grapheme &ahead = graphemes_[i], &back = graphemes_[j];
    const Grapheme &before = graphemes_[i - 1], &after = graphemes_[j + 1];
    ahead.run_before = extend(before.run_before, before, ahead, ahead.code, before.code);
    back.run_after = extend(after.run_after, back, after, back.code, after.code);
  }
}

void Segmenter::match_dictionary(Span piece) {
  // A blank entry lies at each end.
  matches_.assign(piece.size() + 2, {});
  const Text text = piece.of(text_);
  Matches* const matches = &matches_[1];
  for (int64_t at = 0; at < piece.size(); ++at) {
    constexpr int kAhead = 8;
    if (at + kAhead < piece.size()) dictionary_.prefetch(text.subspan(at + kAhead));
    const auto offer = [&](Match match, int rarity) {
      Matches& after = matches[at + match.length];
      if (after.arriving.length == 0 || matches[at].cost + rarity < after.cost) {
        after.cost = matches[at].cost + rarity;
        after.arriving = match;
      }
    };
    offer({1, {}}, kUnknownRarity);
    matches[at].usual_tag = dictionary_.usual_tag(text[at]);
    const Text rest = text.subspan(at, std::min<int64_t>(kLongestEntry, piece.size() - at));
    dictionary_.match(rest, [&](int length, Entry entry) {
      const Match match = {uint8_t(length), entry};
      offer(match, entry.rarity);
      if (length == 1) matches[at].single = match;
      if (length == 2) matches[at].pair = match;
      if (length == 1) return;
      matches[at].starting = match;
      Match& ending = matches[at + length - 1].ending;
      if (ending.length == 0) ending = match;
      for (int inside = 1; inside < length - 1; ++inside) {
        if (matches[at + inside].around.length < length) matches[at + inside].around = match;
      }
    });
  }
  for (int64_t end = piece.size(); end > 0;) {
    const Match word = matches[end].arriving;
    end -= word.length;
    for (int offset = 0; offset < word.length; ++offset) {
      matches[end + offset].chosen = word;
      matches[end + offset].offset = offset;
    }
  }
}

void Segmenter::describe(Span piece) {
  read_graphemes(piece);
  match_dictionary(piece);
  sequence_.fill(size(), [&](int64_t i, FeatureWriter& add) {
    const Grapheme* const g = &grapheme(i);
    add(g[0].code, g[0].shape, g[1].shape >= kAfterSpace);
    add(g[-1].code, g[0].shape);
    add(g[1].code, g[1].shape);
    add(g[-2].code);
    add(g[2].code);
    add(g[-1].code, g[0].code, g[0].shape);
    add(g[0].code, g[1].code, g[1].shape);
    add(g[-2].code, g[-1].code, g[0].shape);
    add(g[1].code, g[2].code, g[1].shape);
    add(g[-1].code, g[1].code);
    add(g[-1].shape, g[0].shape, g[1].shape);
    add(g[-2].shape, g[-1].shape, g[0].shape, g[1].shape, g[2].shape);
    add(g[0].code == g[-1].code, g[0].code == g[1].code, g[0].code == g[-2].code, g[0].shape);
    add(g[-1].run_before, g[0].code, g[0].shape);
    add(g[-1].code, g[0].run_after, g[0].shape);
    add(g[-1].shape, g[0].code, g[1].shape, g[2].shape);

    const Matches* const m = &matches_[1 + g->span.start - piece.start];
    const uint32_t place = m->chosen.length << 8 | m->offset;
    add(m->starting.rated());
    add(m->ending.rated());
    add(m->around.rated());
    add(m->starting.length, m->ending.length, m->around.length, place);
    add(m->starting.tagged());
    add(m->ending.tagged());
    add(m[-1].pair.rated(), m->pair.rated(), m->single.rated());
    add(m[-1].pair.tagged(), m->pair.tagged(), place);
    add(m[-1].single.tagged(), m->single.tagged(), place);
    add(m[1].single.tagged(), m->single.tagged(), place);
    add(place, m->chosen.entry.tag, m[1].pair.length, m[-1].ending.length);
    add(place, m->chosen.rated(), m->pair.rated());
    add(place, g[0].code);
    add(place, g[1].code);
    add(place, g[-1].code);
    add(m[-1].chosen.tagged(), m->chosen.tagged(), m->offset == 0);
    add(m[-1].usual_tag, m->usual_tag, place);
    add(m[1].usual_tag, m->usual_tag, place);
    add(m[-1].usual_tag, m->usual_tag, m[1].usual_tag);
  });
}

int Segmenter::habit_before(int64_t i) const {
  return grapheme(i).shape * kKinds + grapheme(i - 1).shape % kKinds;
}

void Segmenter::ban_by_habit(const Habits& habits) {
  for (int64_t i = 0; i < size(); ++i) {
    const uint32_t before = grapheme(i - 1).shape, after = grapheme(i).shape;
    uint8_t habit = habits[habit_before(i)];
    if (habit == 0) habit = default_habit(before, after);
    if (i == 0 || is_emoji(before) || is_emoji(after)) habit = kParts;
    for (int64_t at = grapheme(i - 1).span.end; at < grapheme(i).span.start; ++at) {
      if (text_[at].code() != ' ') habit = kParts;  // a tab or a line break
    }
    sequence_.bans[i] = habit == kJoins ? kStarts : habit == kParts ? kContinues : 0;
  }
}

void Segmenter::keep_whole(Span word) {
  const auto graphemes = std::span(graphemes_).subspan(kPadding, size());
  const auto end_of = [](const Grapheme& each) { return each.span.end; };
  int64_t i = std::ranges::upper_bound(graphemes, word.start, {}, end_of) - graphemes.begin();
  for (uint8_t ban = kContinues; i < size() && grapheme(i).span.start < word.end; ban = kStarts) {
    sequence_.bans[i++] = ban;
  }
  if (i < size()) sequence_.bans[i] = kContinues;
}

// The leftmost match is kept, and the longest there. None starts or ends inside a run, as "cat"
// would in "catalogue".
void Segmenter::keep_user_words(Span piece, const Dictionary& user_words) {
  const auto is_inside_run = [&](int64_t at) {
    if (at == piece.start || at == piece.end) return false;
    const bool is_run = text_[at - 1].is_alphanumeric() && text_[at].is_alphanumeric();
    return is_run || continues_grapheme(text_, at);
  };
  for (Span word = {piece.start, piece.start}; word.start < piece.end;) {
    if (!is_inside_run(word.start)) {
      user_words.match(Span{word.start, piece.end}.of(text_), [&](int64_t length, Entry) {
        if (!is_inside_run(word.start + length)) word.end = word.start + length;
      });
    }
    if (word.size() > 0) keep_whole(word);
    word.start = word.end = std::max(word.start + 1, word.end);
  }
}

void Segmenter::add_words(Span piece, const Weights& weights, const Habits& habits,
                          const Dictionary& user_words, std::vector<Span>& words) {
  describe(piece);
  ban_by_habit(habits);
  for_each_address(text_, piece, [&](Span address) { keep_whole(address); });
  if (!user_words.empty()) keep_user_words(piece, user_words);
  const Labels& labels = viterbi_.decode(weights, sequence_);
  for (int64_t i = 0; i < size(); ++i) {
    if (i == 0 || kStarts >> labels[i] & 1) words.push_back(grapheme(i).span);
    words.back().end = grapheme(i).span.end;
  }
}

Habits Segmenter::find_habits(Spans pieces, std::span<const uint8_t> starts_word) {
  Habits habits;
  std::vector<int64_t> joins(habits.size()), parts(habits.size());
  for (Span piece : pieces) {
    read_graphemes(piece);
    for (int64_t i = 1; i < size(); ++i) {
      ++(starts_word[grapheme(i).span.start] ? parts : joins)[habit_before(i)];
    }
  }
  for (size_t i = 0; i < habits.size(); ++i) {
    // A few words with a space in them are slips, and not a habit as in Vietnamese.
    const bool is_slip = i >= kAfterSpace * kKinds && joins[i] * 100 < parts[i];
    habits[i] = (joins[i] > 0 && !is_slip ? kJoins : 0) | (parts[i] > 0 ? kParts : 0);
  }
  return habits;
}

void Segmenter::learn(Span piece, std::span<const uint8_t> starts_word, Perceptron& perceptron) {
  describe(piece);
  gold_.resize(size());
  for (int64_t i = 0; i < size(); ++i) {
    const bool starts = i == 0 || starts_word[grapheme(i).span.start];
    const bool ends = i + 1 == size() || starts_word[grapheme(i + 1).span.start];
    gold_[i] = starts ? (ends ? kSingle : kBegin) : (ends ? kEnd : kInside);
  }
  viterbi_.learn(perceptron, sequence_, gold_);
}

}  // namespace fastml::text
