#include "words/vocabulary.h"

#include <stdexcept>
#include <utility>

namespace fastml::words {

std::vector<int32_t> Vocabulary::encode(std::string_view text, bool is_split) {
  std::vector<int32_t> numbers;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_split ? text[i] != 0 : static_cast<uint8_t>(text[i]) > ' ') continue;
    if (i > start) numbers.push_back(number_of(text.substr(start, i - start)));
    if (is_split ? i == start : text[i] == '\n') numbers.push_back(kEndOfSentence);
    start = i + 1;
  }
  if (start < text.size()) numbers.push_back(number_of(text.substr(start)));
  return numbers;
}

int32_t Vocabulary::number_of(std::string_view text) {
  const uint32_t hash = std::hash<std::string_view>()(text);
  const size_t mask = slots_.size() - 1;
  size_t place = hash & mask;
  for (; slots_[place].number >= 0; place = (place + 1) & mask) {
    if (slots_[place].hash == hash && word(slots_[place].number) == text)
      return slots_[place].number;
  }
  if (size() == 1 << 30) throw std::length_error("a corpus has at most 2^30 different words");
  slots_[place] = {hash, static_cast<int32_t>(size())};
  letters_ += text;
  starts_.push_back(letters_.size());
  if (2 * size() > std::ssize(slots_)) grow();
  return size() - 1;
}

void Vocabulary::grow() {
  const std::vector<Slot> before = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (Slot slot : before) {
    if (slot.number < 0) continue;
    size_t place = slot.hash & mask;
    while (slots_[place].number >= 0) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

}  // namespace fastml::words
