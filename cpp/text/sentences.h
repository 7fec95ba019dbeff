// Where sentences end, and where a long text can be cut for threads.
#pragma once

#include <vector>

#include "text/characters.h"

namespace fastml::text {

// The limits keep time and memory in proportion to a text that has no punctuation.
inline constexpr int64_t kMaxSentenceWords = 500, kMaxPieceCharacters = 4096;

// Adds the pieces of one document, which are segmented apart. No word crosses two.
void add_pieces(Text text, Span document, std::vector<Span>& pieces);

// Adds the sentences among one document's words. Unless `splits`, only the limit ends one.
void add_sentences(Text text, Spans words, Span document, bool splits,
                   std::vector<Span>& sentences);

}  // namespace fastml::text
