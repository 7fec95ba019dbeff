// Murphy's learnfun: lists of addresses whose bytes, compared in order, never fall.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/thread_pool.h"

namespace fastml::play {

using Ordering = std::vector<int32_t>;

// Where each byte rises and where it falls, between consecutive memories.
class Changes {
 public:
  // `memories` has a row of `width` bytes for each frame.
  Changes(std::span<const uint8_t> memories, int64_t width);

  // Among the steps where all the chosen bytes stay equal, a candidate never falls and rises at
  // least once. This chooses candidates at random until there is none.
  Ordering random_ordering(uint64_t& random, ThreadPool& pool) const;

 private:
  // A level's scenery may rise with the level by chance. So the drawn byte gives way to a candidate
  // that rises whenever it does, and more often, though not as often as a frame counter would.
  int finest(int drawn, const Ordering& candidates, std::span<const uint64_t> is_tied) const;

  int64_t width_, words_;
  std::vector<uint64_t> rises_, falls_;  // for each byte, a bit for each step
};

}  // namespace fastml::play
