#include "play/trials.h"

#include <chrono>
#include <stdexcept>

namespace fastml::play {
namespace {

// A trial is given up once it has been this far behind after so many motifs in a row. One that
// backtracks is not, since a detour is behind until it pays.
constexpr double kFarBehind = -0.5;
constexpr int kPatience = 12;

int64_t count_changes(std::span<const Memory> memories) {
  int64_t count = 0;
  for (size_t i = 1; i < memories.size(); ++i) {
    for (size_t at = 0; at < memories[i].size(); ++at)
      count += memories[i][at] != memories[i - 1][at];
  }
  return count;
}

// How much better the trial's memories are than the plan's at the same times.
double gain_of(const Rules& rules, Purpose purpose, std::span<const Memory> tried,
               std::span<const Memory> planned) {
  const double at_end = rules.vote(tried.back(), planned.back());
  if (purpose != Purpose::kImprove && at_end < kClearVote) return 0;
  if (purpose == Purpose::kPressStart && count_changes(tried) <= count_changes(planned)) return 0;
  double sum = 0;
  for (size_t i = 0; i < tried.size(); ++i) sum += rules.vote(tried[i], planned[i]);
  // Of two plans that both lose a life, the one that gets further ends worse, as it restarts later.
  // Comparing their peaks keeps it.
  const double at_peak = rules.vote(tried[rules.peak(tried)], planned[rules.peak(planned)]);
  return at_end + sum / tried.size() + 2 * at_peak;
}

Outcome run_trial(const Rules& rules, const Round& round, const Trial& trial, Game& game) {
  const auto planned = std::span(round.memories).subspan(trial.first + 1);
  std::vector<Memory> tried;
  Outcome outcome;
  game.restore(trial.state);
  for (int behind = 0; int motif : trial.motifs) {
    outcome.moments.push_back(play_motif(game, rules, motif, outcome.effort));
    tried.push_back(outcome.moments.back().memory);
    behind = rules.vote(tried.back(), planned[tried.size() - 1]) < kFarBehind ? behind + 1 : 0;
    if (behind == kPatience && trial.purpose != Purpose::kBacktrack)
      return {outcome.effort, -1, 0, {}};
  }
  outcome.number = trial.number;
  outcome.gain = gain_of(rules, trial.purpose, tried, planned);
  if (outcome.gain <= 0) return {outcome.effort, -1, 0, {}};
  return outcome;
}

}  // namespace

void Outcome::merge(Outcome other) {
  const Effort total = {effort.frames + other.effort.frames, effort.seconds + other.effort.seconds};
  if (other.gain > gain || (other.gain == gain && other.number < number)) *this = std::move(other);
  effort = total;
}

Moment moment_of(Game& game, const Rules& rules) {
  Moment moment = {game.state(), {}};
  const std::span<const uint8_t> ram = game.ram();
  for (size_t address : rules.addresses) {
    if (address >= ram.size())
      throw std::invalid_argument("the game has less RAM than was learnt from");
    moment.memory.push_back(ram[address]);
  }
  return moment;
}

Moment play_motif(Game& game, const Rules& rules, int motif, Effort& effort) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  game.run(rules.motif(motif));
  effort.frames += kMotifFrames;
  effort.seconds += std::chrono::duration<double>(Clock::now() - start).count();
  return moment_of(game, rules);
}

Outcome run_trials(const Rules& rules, const Round& round, std::span<Game* const> games,
                   ThreadPool& pool) {
  std::vector<Outcome> best(games.size());
  pool.run(round.trials.size(), games.size(), [&](int64_t i, int worker) {
    best[worker].merge(run_trial(rules, round, round.trials[i], *games[worker]));
  });
  Outcome outcome;
  for (Outcome& each : best) outcome.merge(std::move(each));
  return outcome;
}

}  // namespace fastml::play
