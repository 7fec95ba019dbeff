#include "text/parser_features.h"

#include <algorithm>
#include <bit>

// As in the literature, s0 is the head of the top tree and s1 that of the one below, q0 is the next
// word, and s0l is the leftmost dependent of s0.
namespace fastml::text {

int describe_heads(const Words& words, int top, int second, int next, Feature* features) {
  const Word &s0 = words[top], &s1 = words[second], &s0_last = words[next - 1];
  const Word &q0 = words[next], &q1 = words[next + 1], &q2 = words[next + 2];
  const Word& clause_end = words[q0.next_mark];
  const int gap = top - second, distance = gap < 4 ? gap : 1 + std::bit_width(unsigned(gap));
  const int marks = std::min(s0.marks_before - s1.marks_before, 3);
  const int verbs_ahead = std::min(clause_end.verbs_before - q0.verbs_before, 2);
  const int clause_rest = std::min(q0.next_mark - next, 5);
  const uint32_t pair = s0.tag << 16 | s1.tag, upos_pair = s0.upos << 8 | s1.upos;

  FeatureWriter add(features);
  add(s0.form);
  add(s0.tag);
  add(s1.form);
  add(s1.tag);
  add(q0.form);
  add(q1.form);
  add(s0.form, s0.tag);
  add(s1.form, s1.tag);
  add(s0.form, s1.form);
  add(pair);
  add(upos_pair);
  add(s0.form, s1.upos);
  add(s0.upos, s1.form);
  add(pair, s0.form);
  add(pair, s1.form);
  add(s0.form, q0.form);
  add(s0.tag, q0.tag);
  add(s0.form, q0.upos);
  add(s0.tag, q0.form);
  add(s1.form, q0.form);
  add(pair, q0.tag);
  add(upos_pair, q0.form);
  add(s0.form, s1.upos, q0.upos);
  add(s0.upos, s1.form, q0.upos);
  add(s0.tag, q0.tag, q1.tag);
  add(s0.form, q0.upos, q1.upos);
  add(s0.upos, q0.form, q1.tag);
  add(s0.upos, q0.upos, q1.form);
  add(s0.upos, q0.upos, q1.upos, q2.upos);
  add(upos_pair, q0.upos, q1.upos);
  add(distance, pair);
  add(distance, s0.form);
  add(distance, s1.form);
  add(s0.upos, s0_last.tag, q0.tag);
  add(upos_pair, marks, q0.upos);
  add(upos_pair, verbs_ahead, clause_rest, q0.upos);
  add(upos_pair, clause_end.form, verbs_ahead);
  add(s0.suffixes[0], s0.upos, s1.upos);
  add(s1.suffixes[0], s0.upos, s1.upos);
  add(s0.prefixes[0], s0.upos, s1.upos);
  add(s1.prefixes[0], s0.upos, s1.upos);
  add(s0.entry.tag, s1.entry.tag, s0.length, s1.length);
  add(s0.entry.tag, q0.entry.tag, s0.shape, q0.shape);
  add(upos_pair, s0.shape, s1.shape, s0.suffixes[0] == s1.suffixes[0]);
  add(s0.spacing, s1.spacing, q0.spacing, s1.upos, q0.upos);
  add(s0.phrase, s1.phrase, gap == 1);
  add(s0_last.pair, q0.pair, s0.upos);
  add(s0.upos, q0.upos, q0.length, q1.length, s0.length);
  return add.count();
}

int describe_trees(const Words& words, const ParserState& top, const ParserState& second,
                   const ParserState& third, Feature* features) {
  const Word &s0 = words[top.head], &s1 = words[second.head], &s2 = words[third.head];
  const Word &s0l = words[top.left], &s0r = words[top.right];
  const Word &s1l = words[second.left], &s1r = words[second.right];
  const Word &s0_first = words[top.start], &s1_last = words[top.start - 1], &q0 = words[top.next];
  const uint32_t pair = s0.tag << 16 | s1.tag, upos_pair = s0.upos << 8 | s1.upos;

  FeatureWriter add(features, kMaxGroupFeatures);
  add(pair, s2.tag);
  add(upos_pair, s2.form);
  add(upos_pair, s2.upos, q0.upos);
  add(pair, s0l.tag);
  add(pair, s0r.tag);
  add(pair, s1l.tag);
  add(pair, s1r.tag);
  add(upos_pair, s0l.form);
  add(upos_pair, s0r.form);
  add(upos_pair, s1l.form);
  add(upos_pair, s1r.form);
  add(s1.form, s0l.form);
  add(s1.form, s0l.upos, s0.upos);
  add(s0.form, s0l.tag);
  add(s0.form, s0r.tag);
  add(s1.form, s1r.tag);
  add(s0.tag, s0l.tag, q0.tag);
  add(upos_pair, s0l.tag, s1l.tag);
  add(upos_pair, s0l.tag, s1r.tag);
  add(s0.tag, s0l.tag, words[top.inner_left].tag);
  add(s0.tag, s0r.tag, words[top.inner_right].tag);
  add(s1.tag, s1l.tag, words[second.inner_left].tag);
  add(s1.tag, s1r.tag, words[second.inner_right].tag);
  add(upos_pair, top.left_set);
  add(upos_pair, second.left_set);
  add(s0.tag, top.lefts, top.rights);
  add(s1.tag, second.lefts, second.rights);
  add(s0.form, top.lefts > 0, top.rights > 0);
  add(s1.form, second.lefts > 0, second.rights > 0);
  add(upos_pair, s0_first.form);
  add(upos_pair, s1_last.form);
  add(upos_pair, s0_first.tag, s1_last.tag);
  add(upos_pair, words[second.start].form);
  add(upos_pair, top.start - second.start > 4, std::bit_width(unsigned(top.next - top.start)),
      q0.upos);
  add(upos_pair, words[top.start + 1].upos, s0_first.upos, words[second.start - 1].upos);
  add(s0.upos, s1.upos, s2.upos, words[third.right].upos, s1l.upos);
  return add.count();
}

}  // namespace fastml::text
