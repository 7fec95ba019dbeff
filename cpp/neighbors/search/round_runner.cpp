#include "neighbors/search/round_runner.h"

#include <algorithm>

namespace fastml::neighbors {
namespace {

constexpr size_t kQueriesToPrefetch = 8;

}  // namespace

// What one thread keeps from block to block.
class RoundRunner::Thread {
 public:
  Thread(const RoundRunner& runner, const Round& round, int number, int64_t longest_block)
      : runner_(runner),
        worker_{runner.index_, runner.pool_, number, longest_block},
        strategy_(round.make_strategy(worker_)),
        queries_(longest_block, Query(runner.index_, worker_.workspace)) {}

  std::span<const Query> search(std::span<const int64_t> numbers, SlotRange slots) {
    const QuerySource& source = runner_.source_;
    const std::span<Query> block = std::span(queries_).first(numbers.size());
    for (int64_t number : numbers.first(std::min(kQueriesToPrefetch, numbers.size()))) {
      source.prefetch(number);
    }
    open_.clear();
    for (size_t i = 0; i < block.size(); ++i) {
      if (i + kQueriesToPrefetch < block.size()) source.prefetch(numbers[i + kQueriesToPrefetch]);
      Query& query = block[i];
      query.start(source, numbers[i], runner_.goal_);
      if (!query.is_indifferent()) {
        open_.push_back(&query);
        continue;
      }
      if (slots.begin == 0) query.take_first_rows();
      query.finish();
    }
    strategy_->search(open_, slots);
    for (const Query& query : block) {
      worker_.statistics.hits_reranked += query.reranked();
      worker_.statistics.exact_distances += query.exact_distances();
    }
    return block;
  }

  const Statistics& statistics() const { return worker_.statistics; }

 private:
  const RoundRunner& runner_;
  Worker worker_;
  std::unique_ptr<Strategy> strategy_;
  std::vector<Query> queries_;
  std::vector<Query*> open_;
};

std::vector<Outcome> RoundRunner::run(const Round& round, std::span<const int64_t> queries) {
  const int64_t count = queries.size(), slots = index_.order().searched_slots();
  const Schedule schedule(index_, count, goal_, round.load, pool_);
  const int64_t parts = schedule.parts, length = schedule.block_length;
  std::vector<std::unique_ptr<Thread>> threads(schedule.workers);
  // By query, then by part.
  std::vector<Outcome> outcomes(count * parts);
  std::vector<std::vector<Neighbor>> found(parts > 1 ? outcomes.size() : 0);

  pool_.run(schedule.blocks * parts, schedule.workers, [&](int64_t task, int worker) {
    const int64_t part = task % parts, first = task / parts * length;
    const int64_t begin = part * schedule.part_length;
    if (!threads[worker]) threads[worker] = std::make_unique<Thread>(*this, round, worker, length);
    int64_t place = first * parts + part;
    for (const Query& query :
         threads[worker]->search(queries.subspan(first, std::min(length, count - first)),
                                 {begin, std::min(begin + schedule.part_length, slots)})) {
      const std::span<const Neighbor> nearest = query.results().nearest();
      outcomes[place] = query.outcome();
      if (parts > 1) {
        found[place].assign(nearest.begin(), nearest.end());
      } else if (query.outcome() == Outcome::kFound) {
        sink_(query.number(), nearest);
      }
      place += parts;
    }
  });

  for (int64_t i = 0; parts > 1 && i < count; ++i) {
    outcomes[i] = std::ranges::max(std::span(outcomes).subspan(i * parts, parts));
    if (outcomes[i] != Outcome::kFound) continue;
    sink_(queries[i], merged(std::span(found).subspan(i * parts, parts)));
  }
  outcomes.resize(count);

  statistics_.queries[static_cast<int>(round.kind)] +=
      std::ranges::count(outcomes, Outcome::kFound);
  for (const std::unique_ptr<Thread>& thread : threads) {
    if (!thread) continue;
    statistics_.rows_screened += thread->statistics().rows_screened;
    statistics_.hits_reranked += thread->statistics().hits_reranked;
    statistics_.exact_distances += thread->statistics().exact_distances;
  }
  return outcomes;
}

std::vector<Neighbor> RoundRunner::merged(std::span<const std::vector<Neighbor>> parts) const {
  std::vector<Neighbor> all;
  for (const std::vector<Neighbor>& part : parts) {
    const auto middle = all.insert(all.end(), part.begin(), part.end());
    std::inplace_merge(all.begin(), middle, all.end());
    all.resize(std::min<int64_t>(all.size(), goal_.k));
  }
  return all;
}

}  // namespace fastml::neighbors
