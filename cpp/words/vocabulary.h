// Numbers a corpus's words in the order that they first appear.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fastml::words {

inline constexpr int32_t kEndOfSentence = -1;

class Vocabulary {
 public:
  // In plain text, spaces end words and a newline ends a sentence. In split text, a zero byte ends
  // each word, and an empty word ends a sentence.
  std::vector<int32_t> encode(std::string_view text, bool is_split);

  int64_t size() const { return starts_.size() - 1; }
  std::string_view word(int64_t number) const {
    return std::string_view(letters_).substr(starts_[number],
                                             starts_[number + 1] - starts_[number]);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t number = -1;
  };

  int32_t number_of(std::string_view text);
  void grow();

  std::string letters_;
  std::vector<size_t> starts_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(1024);
};

}  // namespace fastml::words
