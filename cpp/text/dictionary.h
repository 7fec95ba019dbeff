// Known words, with a tag and a frequency for each. It holds hashes of the words and of their
// beginnings, so that a search from a character stops at the first stretch that begins no word.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "text/characters.h"

namespace fastml::text {

// Features ignore longer entries, which keeps their time in proportion to the text.
inline constexpr int kLongestEntry = 16;

struct Entry {
  uint8_t tag = 0;
  uint8_t rarity =
      0;  // the word's share of text as -4 log2, at least 1; 0 means that it is no word

  explicit operator bool() const { return rarity != 0; }
};

class Dictionary {
 public:
  // `words` has the folded codes of each word, and then a line feed. The first of two equal words
  // counts.
  Dictionary(std::span<const uint32_t> words, std::span<const Entry> entries);

  bool empty() const { return is_empty_; }

  // The tag that is most often on the longer words that have this character, or 0. It tells a
  // name's characters from a verb's, also in a word that no list has.
  uint8_t usual_tag(Character character) const {
    return character.code() < usual_tags_.size() ? usual_tags_[character.code()] : 0;
  }

  Entry find(Text word) const {
    uint64_t key = 0;
    for (Character character : word) key = extended(key, character.code());
    return entry_in(slots_[place_of(key)]);
  }

  // Calls `found(length, entry)` for each word that the text begins with, the shortest first.
  void match(Text text, auto found) const {
    uint64_t key = 0;
    for (size_t i = 0; i < text.size(); ++i) {
      key = extended(key, text[i].code());
      const uint64_t slot = slots_[place_of(key)];
      if (const Entry entry = entry_in(slot)) found(i + 1, entry);
      if (!(slot & kContinues)) return;
    }
  }

  // Starts to fetch what `match` first reads.
  void prefetch(Text text) const {
    uint64_t key = 0;
    for (Character character : text.first(std::min<size_t>(text.size(), 2))) {
      key = extended(key, character.code());
      __builtin_prefetch(&slots_[key >> shift_]);
    }
  }

 private:
  // A slot is zero, or the high bits of a key, then this bit, a tag and a rarity.
  static constexpr uint64_t kContinues = 1 << 16, kKeyMask = -2 * kContinues;

  static uint64_t extended(uint64_t key, uint32_t code);
  static Entry entry_in(uint64_t slot) { return {uint8_t(slot >> 8), uint8_t(slot)}; }

  // The key's slot, or the empty one where it belongs.
  int64_t place_of(uint64_t key) const {
    int64_t place = key >> shift_;
    while (slots_[place] && (slots_[place] ^ key) & kKeyMask) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return place;
  }

  Buffer<uint64_t> slots_;
  std::vector<uint8_t> usual_tags_;
  int shift_;
  bool is_empty_;
};

inline uint64_t Dictionary::extended(uint64_t key, uint32_t code) {
  return ((key ^ key >> 29) + code + 1) * 0xBF58476D1CE4E5B9;
}

}  // namespace fastml::text
