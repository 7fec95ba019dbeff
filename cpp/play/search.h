// Playfun's search. It keeps one plan, with the game's state after each motif. Each round tries
// mutants of the plan, takes the best, plays one motif and adds one at the far end.
//
// The plan starts with the motifs that were played last, so that a round can go back on them. A
// round's draws depend only on the seed and its number, so the plan is all that a resumed search
// needs.
#pragma once

#include "play/trials.h"

namespace fastml::play {

inline constexpr int kMotifsAhead = 32, kMotifsBehind = 60, kMutants = 12;

class Search {
 public:
  // The game is at the plan's start. A new search has played nothing, and has no plan.
  Search(const Rules& rules, Game& game, uint64_t seed, int64_t played, std::vector<int> plan);

  // Its trials come longest first, which shares them out evenly.
  Round propose() const;
  void advance(const Round& round, Outcome outcome, Game& game);

  int64_t played() const { return played_; }
  // The plan's first motifs, this many, are played.
  int behind() const { return std::min<int64_t>(played_, kMotifsBehind); }
  const std::vector<int>& plan() const { return plan_; }
  // The motifs that have left the plan since this search was made.
  const std::vector<int>& settled() const { return settled_; }
  const Moment& present() const { return moments_[behind()]; }
  const Effort& effort() const { return effort_; }

 private:
  void extend(Game& game);

  const Rules& rules_;
  uint64_t seed_;
  int64_t played_;
  std::vector<int> plan_, settled_;
  std::vector<Moment> moments_;  // before the first motif, and after each
  Effort effort_;
};

}  // namespace fastml::play
