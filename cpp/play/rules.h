// What was learnt of a game: which memories are better, and which inputs are worth trying.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "play/game.h"
#include "play/orderings.h"

namespace fastml::play {

inline constexpr int kMotifFrames = 10;
// A vote that is no accident of a few objectives.
inline constexpr double kClearVote = 0.2;

// The bytes of RAM that the objectives read.
using Memory = std::string;

struct Rules {
  std::vector<int32_t> addresses;
  std::vector<Ordering> objectives;  // as places in `addresses`
  std::vector<double> weights;       // they add up to 1
  // The demonstration's motifs in order, so that a uniform draw weighs them by their counts. One
  // more at the end presses Start.
  std::vector<Buttons> motifs;

  int start_motif() const { return motifs.size() / kMotifFrames - 1; }
  std::span<const Buttons> motif(int number) const {
    return std::span(motifs).subspan(number * kMotifFrames, kMotifFrames);
  }

  // From -1 to 1: the weight of the objectives that prefer `one`, less that of those against it.
  double vote(const Memory& one, const Memory& other) const {
    double total = 0;
    for (size_t i = 0; i < objectives.size(); ++i) {
      const auto place =
          std::ranges::find_if(objectives[i], [&](int at) { return one[at] != other[at]; });
      if (place == objectives[i].end()) continue;
      total += uint8_t(one[*place]) > uint8_t(other[*place]) ? weights[i] : -weights[i];
    }
    return total;
  }

  // The place of the first of the best memories.
  int peak(std::span<const Memory> memories) const {
    int best = 0;
    for (size_t i = 1; i < memories.size(); ++i) {
      if (vote(memories[i], memories[best]) > 0) best = i;
    }
    return best;
  }
};

}  // namespace fastml::play
