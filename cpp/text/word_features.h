// The features of the three tasks that give each word a label.
#pragma once

#include "text/sequences.h"
#include "text/words.h"

namespace fastml::text {

void describe_for_tags(const Words& words, Sequence& sequence);
// A second look at the tags, which sees the first's on both sides.
void describe_for_retagging(const Words& words, Sequence& sequence);

// This needs the words' tags.
void describe_for_entities(const Words& words, Sequence& sequence);

// This needs the words' tags and heads, where the root's head is -1. Each head's dependents are
// labelled in a row, so that one relation bears on the next. Returns the word at each place, which
// is never the root.
std::vector<int> describe_for_relations(const Words& words, std::span<const int32_t> heads,
                                        Sequence& sequence);

}  // namespace fastml::text
