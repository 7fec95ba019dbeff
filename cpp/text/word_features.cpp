#include "text/word_features.h"

#include <algorithm>

namespace fastml::text {
namespace {

// What every task but the relations reads: spelling, neighbours and the dictionary.
[[gnu::always_inline]] inline void add_common(const Word* w, FeatureWriter& add) {
  add(w->form);
  add(w->prefixes[0]);
  add(w->prefixes[1]);
  add(w->prefixes[2]);
  add(w->suffixes[0]);
  add(w->suffixes[1]);
  add(w->suffixes[2]);
  add(w->suffixes[3]);
  add(w->shape, w[-1].length == 0);
  add(w->form, w->shape, w->spacing);
  add(w[-1].form);
  add(w[1].form);
  add(w[-1].form, w->form);
  add(w->form, w[1].form);
  add(w[-1].shape, w->shape, w[1].shape);
  add(w->entry.tag, w->length, w->stem.tag);
  add(w->entry.tag, w->entry.rarity / 8);
  add(w->first.tag, w->last.tag, w->entry.tag);
  add(w->suffixes[0], w->entry.tag, w->length);
  add(w->phrase, w->length);
  add(w->phrase, w->entry.tag);
  add(w->usual_tags[0], w->usual_tags[2], w->entry.tag == 0);
  add(w->usual_tags[1], w->length, w->entry.tag == 0);
  add(w[-1].entry.tag, w->entry.tag, w[-1].length);
  add(w[1].entry.tag, w->entry.tag, w[1].length);
}

}  // namespace

void describe_for_tags(const Words& words, Sequence& sequence) {
  sequence.fill(words.size(), [&](int64_t i, FeatureWriter& add) {
    const Word* const w = &words[i];
    add_common(w, add);
    add(w[-2].form);
    add(w[2].form);
    add(w[-1].suffixes[1], w[-1].entry.tag);
    add(w[1].suffixes[1], w[1].entry.tag);
    add(w[1].form, w->entry.tag, w->shape);
    add(w[-1].form, w->entry.tag, w->shape);
  });
}

void describe_for_retagging(const Words& words, Sequence& sequence) {
  sequence.fill(words.size(), [&](int64_t i, FeatureWriter& add) {
    const Word* const w = &words[i];
    add_common(w, add);
    add(w->tag);
    add(w[1].tag, w[2].tag);
    add(w[-1].tag, w[-2].tag);
    add(w[-1].tag, w[1].tag);
    add(w->form, w[1].upos);
    add(w->form, w[-1].upos);
    add(w->form, w[1].tag, w[2].upos);
    add(w->tag, w[1].form);
    add(w->tag, w[-1].form);
    add(w->entry.tag, w[-1].upos, w[1].upos, w->shape);
    add(w->form, words[w->next_mark].verbs_before > w[1].verbs_before);
    add(w->tag, w->verbs_before > 0, words[w->next_mark].verbs_before > w[1].verbs_before);
  });
}

void describe_for_entities(const Words& words, Sequence& sequence) {
  // A run of nouns often ends in the word that says what it names, such as "Bank".
  const auto is_noun = [](const Word& word) {
    return word.upos == kNoun || word.upos == kProperNoun;
  };
  int run_end = -1;
  bool follows_name = false;
  sequence.fill(words.size(), [&](int64_t i, FeatureWriter& add) {
    const Word* const w = &words[i];
    if (i > run_end) {
      for (run_end = i; is_noun(words[run_end + 1]);) ++run_end;
    }
    follows_name = w[-1].upos == kProperNoun || (follows_name && is_noun(w[-1]));
    const Word* const end = &words[run_end];
    add(w->upos, follows_name, end[0].suffixes[0]);
    add(w->upos, follows_name, end[1].form);
    add(w->suffixes[0], follows_name);
    add_common(w, add);
    add(w[-2].form);
    add(w[2].form);
    add(w->tag);
    add(w[-1].tag, w->tag);
    add(w->tag, w[1].tag);
    add(w[-1].upos, w->upos, w[1].upos);
    add(w->upos, w[1].upos, w[2].upos);
    add(w->upos, w[1].form);
    add(w->upos, w[-1].form);
    add(w->entry.tag, w->tag);
    add(w->upos, w[1].suffixes[0]);
    add(w->upos, w[2].suffixes[0]);
    add(w[-1].tag, w->form);
    add(w[-1].usual_tags[2], w->usual_tags[0], w->upos);
    add(w[1].usual_tags[0], w->usual_tags[2], w->upos);
    add(w[1].tag, w->form);
    add(w[-2].upos, w[-1].upos, w->upos);
    add(w->upos, w[1].upos, w[2].form);
    add(w->upos, w[1].upos, w[2].upos, w[3].form);
    add(w[-2].upos == w[-1].upos, w[-1].entry.tag, w->form);
  });
}

std::vector<int> describe_for_relations(const Words& words, std::span<const int32_t> heads,
                                        Sequence& sequence) {
  std::vector<int> order;
  for (int word = 0; word < words.size(); ++word) {
    if (heads[word] >= 0) order.push_back(word);
  }
  std::ranges::stable_sort(order, {}, [&](int word) { return heads[word]; });

  // Each word's outer dependents, or -1, which is a blank word.
  struct Dependents {
    int first = -1, last = -1, nearest_before = -1;
    uint32_t upos_set = 0;
  };
  std::vector<Dependents> dependents(words.size());
  for (int word : order) {
    Dependents& of_head = dependents[heads[word]];
    if (of_head.first < 0 && words[word].upos != kPunctuation) of_head.first = word;
    if (word > heads[word]) of_head.last = word;
    if (word < heads[word]) of_head.nearest_before = word;
    of_head.upos_set |= 1u << words[word].upos % 32;
  }

  sequence.fill(order.size(), [&](int64_t i, FeatureWriter& add) {
    const int word = order[i], head = heads[word];
    const auto sibling = [&](int64_t at) -> const Word& {
      return words[at >= 0 && at < std::ssize(order) && heads[order[at]] == head ? order[at] : -1];
    };
    const Word &d = words[word], &h = words[head], &g = words[heads[head]];
    const Word &first = words[dependents[word].first], &last = words[dependents[word].last];
    const bool side = word < head;
    const int distance = std::clamp(word - head, -4, 4);
    add(side, d.form);
    add(side, h.form);
    add(side, d.tag, h.tag);
    add(side, d.form, h.upos);
    add(side, d.upos, h.form);
    add(side, d.form, h.form);
    add(distance, d.tag, h.upos);
    add(distance, d.upos, d.length, h.length, d.spacing);
    add(side, d.upos, first.form, h.upos);
    add(side, d.upos, last.form, h.upos);
    add(side, d.tag, first.tag, last.tag);
    add(side, first.form, h.form);
    add(side, d.upos, words[dependents[word].nearest_before].form);
    add(side, d.upos, dependents[word].upos_set);
    add(side, d.upos, h.upos, g.upos);
    add(side, d.upos, h.tag, sibling(i - 1).tag);
    add(side, d.upos, h.tag, sibling(i + 1).tag);
    add(side, d.upos, sibling(i - 1).form);
    add(side, d.upos, sibling(i + 1).form);
    add(side, d.tag, words[word - 1].tag, words[word + 1].upos);
    add(side, d.upos, h.upos, std::clamp(d.marks_before - h.marks_before, -2, 2));
    add(side, d.suffixes[0], d.entry.tag, d.upos);
    add(side, h.suffixes[0], d.upos);
    add(side, d.upos, words[head - 1].form);
    add(side, d.entry.tag, h.entry.tag, d.shape);
    add(distance, d.phrase, h.phrase);
    add(side, d.upos, h.upos, dependents[head].upos_set);
  });
  return order;
}

}  // namespace fastml::text
