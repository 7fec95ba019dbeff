// Web and e-mail addresses. Each is one word in any language, though few treebanks show it.
#pragma once

#include <algorithm>
#include <string_view>

#include "text/characters.h"

namespace fastml::text {

// Calls `found` with the span of each address in the piece, in order.
void for_each_address(Text text, Span piece, auto found) {
  const auto is_plain = [&](int64_t at) {
    return text[at].code() < 128 && text[at].is_alphanumeric();
  };
  const auto is_plain_or = [&](int64_t at, std::string_view marks) {
    return is_plain(at) || (text[at].code() < 128 && marks.find(text[at].code()) != marks.npos);
  };
  const auto is_at = [&](int64_t at, std::string_view letters) {
    return at + std::ssize(letters) <= piece.end &&
           std::ranges::equal(text.subspan(at, letters.size()), letters, {}, &Character::code);
  };
  // Punctuation at the end belongs to the sentence.
  const auto end_from = [&](int64_t start, std::string_view marks) {
    int64_t end = start;
    for (int64_t at = start; at < piece.end && is_plain_or(at, marks); ++at) {
      if (is_plain_or(at, "/=")) end = at + 1;
    }
    return end;
  };

  int64_t done = piece.start;
  for (int64_t at = piece.start; at < piece.end; ++at) {
    const uint32_t code = text[at].code();
    Span address = {};
    if ((code == 'h' || code == 'w') && (at == done || !is_plain(at - 1))) {
      for (std::string_view scheme : {"http://", "https://", "www."}) {
        const int64_t rest = at + scheme.size();
        if (is_at(at, scheme) && rest < piece.end && is_plain(rest)) {
          address = {at, end_from(rest, "-._~:/?#@!$&*+,;=%")};
        }
      }
    } else if (code == '@') {
      int64_t start = at;
      while (start > done && is_plain_or(start - 1, "._-+")) --start;
      while (start < at && !is_plain(start)) ++start;
      const Span host = {at + 1, end_from(at + 1, ".-")};
      const bool has_dot = std::ranges::count(host.of(text), '.', &Character::code) > 0;
      if (start < at && has_dot) address = {start, host.end};
    }
    if (address.size() == 0) continue;
    found(address);
    done = address.end;
    at = done - 1;
  }
}

}  // namespace fastml::text
