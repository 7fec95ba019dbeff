#include "text/dictionary.h"

#include <bit>
#include <cmath>
#include <stdexcept>

namespace fastml::text {
namespace {

// A tag's count is weighed against the root of its count over all characters. Otherwise the
// commonest tag would win nearly everywhere.
std::vector<uint8_t> usual_tags(std::span<const uint32_t> words, std::span<const Entry> entries) {
  constexpr uint32_t kCodes = 1 << 16;
  const int tags = 1 + std::ranges::max(entries, {}, &Entry::tag).tag;
  std::vector<int32_t> row_of(kCodes, -1), counts;
  std::vector<int64_t> totals(tags);
  const Entry* entry = entries.data();
  for (size_t i = 0; i < words.size(); ++i) {
    entry += words[i] == '\n';
    if (words[i] == '\n' || words[i] >= kCodes) continue;
    if (row_of[words[i]] < 0) {
      row_of[words[i]] = counts.size();
      counts.resize(counts.size() + tags);
    }
    ++counts[row_of[words[i]] + entry->tag];
    ++totals[entry->tag];
  }
  std::vector<uint8_t> usual(kCodes);
  for (uint32_t code = 0; code < kCodes; ++code) {
    double best = 0;
    for (int tag = 0; row_of[code] >= 0 && tag < tags; ++tag) {
      const double weight = counts[row_of[code] + tag] / std::sqrt(totals[tag] + 1000.0);
      if (weight > best) usual[code] = tag;
      best = std::max(best, weight);
    }
  }
  return usual;
}

}  // namespace

Dictionary::Dictionary(std::span<const uint32_t> words, std::span<const Entry> entries)
    : is_empty_(entries.empty()) {
  const bool is_ended = words.empty() || words.back() == '\n';
  if (!is_ended || size_t(std::ranges::count(words, '\n')) != entries.size()) {
    throw std::invalid_argument("bad dictionary");
  }
  if (!is_empty_) usual_tags_ = usual_tags(words, entries);

  // Each character adds at most one key, so a fifth of the slots or more stay empty.
  const uint64_t size = std::bit_ceil<uint64_t>(2 + (words.size() - entries.size()) * 1.25);
  shift_ = 64 - std::countr_zero(size);
  slots_ = Buffer<uint64_t>(size);
  std::fill_n(slots_.data(), size, 0);

  uint64_t key = 0;
  const Entry* entry = entries.data();
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == '\n') {
      key = 0;
      ++entry;
      continue;
    }
    key = extended(key, words[i]);
    uint64_t& slot = slots_[place_of(key)];
    slot |= key & kKeyMask;
    if (words[i + 1] != '\n') {
      slot |= kContinues;
    } else if (!entry_in(slot)) {
      slot |= entry->tag << 8 | entry->rarity;
    }
  }
}

}  // namespace fastml::text
