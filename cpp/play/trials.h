// Emulating mutants of a plan. A round holds all that this needs, so it can go to another machine.
#pragma once

#include <optional>
#include <vector>

#include "core/thread_pool.h"
#include "play/rules.h"

namespace fastml::play {

// The game between two motifs.
struct Moment {
  State state;
  Memory memory;
};

enum class Purpose : int {
  kImprove,    // judged all along, at its end and at its peak
  kBacktrack,  // replaces what was played, so it must end clearly better
  kPressStart  // must also stir the game, so that it is no pause
};

struct Trial {
  int number;  // the lower wins a tie
  Purpose purpose;
  int first;                // the place in the plan of its first motif
  std::vector<int> motifs;  // from there to the plan's end
  State state;              // before the first
};

struct Round {
  std::vector<Memory> memories;  // the plan's: before its first motif, and after each
  std::vector<Trial> trials;
};

struct Effort {
  int64_t frames = 0;
  double seconds = 0;  // inside the emulator
};

struct Outcome {
  Effort effort;
  // The best trial, if any beats the plan.
  int number = -1;
  double gain = 0;
  std::vector<Moment> moments;

  // Adds the other's effort, and takes its trial if that is better.
  void merge(Outcome other);
};

Moment moment_of(Game& game, const Rules& rules);
Moment play_motif(Game& game, const Rules& rules, int motif, Effort& effort);

// Each worker takes one of the games, which must be alike.
Outcome run_trials(const Rules& rules, const Round& round, std::span<Game* const> games,
                   ThreadPool& pool);

}  // namespace fastml::play
