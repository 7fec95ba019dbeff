#include "play/orderings.h"

#include <bit>
#include <numeric>

#include "core/buffer.h"
#include "core/random.h"

namespace fastml::play {

Changes::Changes(std::span<const uint8_t> memories, int64_t width) : width_(width) {
  const int64_t steps = width > 0 ? int64_t(memories.size()) / width - 1 : 0;
  words_ = divide_up(steps, 64);
  rises_.resize(width * words_);
  falls_.resize(width * words_);
  for (int64_t step = 0; step < steps; ++step) {
    const uint8_t *before = &memories[step * width], *after = before + width;
    for (int64_t i = 0; i < width; ++i) {
      if (after[i] == before[i]) continue;
      (after[i] > before[i] ? rises_ : falls_)[i * words_ + step / 64] |= uint64_t(1) << step % 64;
    }
  }
}

int Changes::finest(int drawn, const Ordering& candidates,
                    std::span<const uint64_t> is_tied) const {
  constexpr int kMaxRatio = 4;
  // The byte's number of rises, or 0 if it misses one of the drawn byte's.
  const auto rises_of = [&](int byte) {
    int64_t count = 0;
    for (int64_t i = 0; i < words_; ++i) {
      const uint64_t own = rises_[byte * words_ + i] & is_tied[i];
      if (rises_[drawn * words_ + i] & is_tied[i] & ~own) return int64_t(0);
      count += std::popcount(own);
    }
    return count;
  };
  int best = drawn;
  const int64_t least = rises_of(drawn);
  for (int64_t most = least; int byte : candidates) {
    if (const int64_t count = rises_of(byte); most < count && count <= kMaxRatio * least) {
      best = byte;
      most = count;
    }
  }
  return best;
}

Ordering Changes::random_ordering(uint64_t& random, ThreadPool& pool) const {
  std::vector<uint64_t> is_tied(words_, -1);
  const auto is_among_ties = [&](const std::vector<uint64_t>& changes, int64_t byte) {
    for (int64_t i = 0; i < words_; ++i) {
      if (changes[byte * words_ + i] & is_tied[i]) return true;
    }
    return false;
  };
  Ordering ordering, rising(width_), candidates;
  std::iota(rising.begin(), rising.end(), 0);
  while (true) {
    pool.checkpoint();
    std::erase_if(rising, [&](int byte) { return !is_among_ties(rises_, byte); });
    candidates.clear();
    for (int byte : rising) {
      if (!is_among_ties(falls_, byte)) candidates.push_back(byte);
    }
    if (candidates.empty()) return ordering;
    ordering.push_back(
        finest(candidates[next_random(random) % candidates.size()], candidates, is_tied));
    for (int64_t i = 0; i < words_; ++i) is_tied[i] &= ~rises_[ordering.back() * words_ + i];
  }
}

}  // namespace fastml::play
