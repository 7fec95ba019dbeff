#include "play/search.h"

#include <stdexcept>

#include "core/random.h"

namespace fastml::play {
namespace {

// Rounds between those that backtrack.
constexpr int kUsualPeriod = 24, kStuckPeriod = 3;
// In motifs. The last caps the frames emulated for each one played.
constexpr int kLongestSpan = 6, kLongestRunUp = 8, kMotifsPerRound = 240;

class Mutator {
 public:
  Mutator(const Rules& rules, uint64_t seed, int64_t stream)
      : n_motifs_(rules.start_motif()), random_(next_random(seed) + stream * 0xD1B54A32D192ED03) {}

  int below(int limit) { return next_random(random_) % limit; }

  // Holding a button and following the demonstration both make moves longer than one motif.
  int after(int previous) {
    const int way = below(3);
    const bool may_follow = way < 2 && 0 <= previous && previous + way < n_motifs_;
    return may_follow ? previous + way : below(n_motifs_);
  }

  void fill(std::vector<int>& motifs, size_t size) {
    while (motifs.size() < size) motifs.push_back(after(motifs.empty() ? -1 : motifs.back()));
    motifs.resize(size);
  }

  // Changes the start: replaces a span, inserts one, deletes one, or draws everything anew.
  std::vector<int> mutant_of(std::span<const int> original) {
    const int way = below(5), length = 1 + below(std::min<int>(kLongestSpan, original.size()));
    const bool inserts = way == 2, deletes = way == 3, redraws = way == 4;
    std::vector<int> motifs;
    if (!deletes) fill(motifs, length);
    if (!redraws)
      motifs.insert(motifs.end(), original.begin() + (inserts ? 0 : length), original.end());
    fill(motifs, original.size());
    return motifs;
  }

 private:
  int n_motifs_;
  uint64_t random_;
};

}  // namespace

Search::Search(const Rules& rules, Game& game, uint64_t seed, int64_t played, std::vector<int> plan)
    : rules_(rules), seed_(seed), played_(played), plan_(std::move(plan)) {
  const auto is_motif = [&](int motif) { return 0 <= motif && motif <= rules.start_motif(); };
  const bool is_whole = played >= 0 && std::ssize(plan_) == behind() + kMotifsAhead;
  if (!(is_whole || (played == 0 && plan_.empty())) || !std::ranges::all_of(plan_, is_motif)) {
    throw std::invalid_argument("the plan to resume is damaged");
  }
  moments_.push_back(moment_of(game, rules));
  extend(game);
}

void Search::extend(Game& game) {
  Mutator(rules_, seed_, 2 * played_).fill(plan_, behind() + kMotifsAhead);
  game.restore(moments_.back().state);
  while (moments_.size() <= plan_.size()) {
    moments_.push_back(play_motif(game, rules_, plan_[moments_.size() - 1], effort_));
  }
}

Round Search::propose() const {
  Round round;
  for (const Moment& moment : moments_) round.memories.push_back(moment.memory);
  int motifs_left = kMotifsPerRound;
  const auto add = [&](Purpose purpose, int first, std::vector<int> motifs) {
    if (std::ssize(motifs) > motifs_left) return;
    motifs_left -= motifs.size();
    const int number = round.trials.size();
    round.trials.push_back({number, purpose, first, std::move(motifs), moments_[first].state});
  };

  const bool is_stuck = rules_.vote(moments_.back().memory, present().memory) < kClearVote;
  const bool backtracks = played_ > 0 && played_ % (is_stuck ? kStuckPeriod : kUsualPeriod) == 0;
  if (backtracks && is_stuck) {
    // Some games wait for Start, which the demonstration may have pressed only in a menu.
    std::vector<int> motifs = {rules_.start_motif()};
    motifs.insert(motifs.end(), plan_.begin() + behind(), plan_.end() - 1);
    add(Purpose::kPressStart, behind(), motifs);
  }
  Mutator mutator(rules_, seed_, 2 * played_ + 1);
  const int peak = behind() + rules_.peak(std::span(round.memories).subspan(behind()));
  for (int i = 0; i < kMutants; ++i) {
    // Every other mutant starts just before the plan stops gaining, as at a pit or a wall.
    const bool is_aimed = i % 2 == 0 && peak < std::ssize(plan_);
    const int first = backtracks ? mutator.below(behind())
                      : is_aimed ? std::max(peak - 1 - mutator.below(kLongestRunUp), 0)
                                 : behind() + mutator.below(kMotifsAhead);
    add(backtracks ? Purpose::kBacktrack : Purpose::kImprove, first,
        mutator.mutant_of(std::span(plan_).subspan(first)));
  }
  std::ranges::stable_sort(round.trials, {}, &Trial::first);
  return round;
}

void Search::advance(const Round& round, Outcome outcome, Game& game) {
  effort_.frames += outcome.effort.frames;
  effort_.seconds += outcome.effort.seconds;
  const auto trial = std::ranges::find(round.trials, outcome.number, &Trial::number);
  if (trial != round.trials.end()) {
    plan_.resize(trial->first);
    plan_.insert(plan_.end(), trial->motifs.begin(), trial->motifs.end());
    moments_.resize(trial->first + 1);
    std::ranges::move(outcome.moments, std::back_inserter(moments_));
  }
  if (++played_ > kMotifsBehind) {
    settled_.push_back(plan_.front());
    plan_.erase(plan_.begin());
    moments_.erase(moments_.begin());
  }
  extend(game);
}

}  // namespace fastml::play
