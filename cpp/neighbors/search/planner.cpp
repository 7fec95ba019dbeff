// Chooses the strategies of a search. Every query first tries the cheapest. Those that it fails are
// gathered from all blocks, and share a round of the next.
#include <algorithm>
#include <numeric>
#include <utility>

#include "neighbors/search.h"
#include "neighbors/search/round_runner.h"

namespace fastml::neighbors {
namespace {

// Packing float tiles costs about as much as this many queries' exact distances.
constexpr size_t kMinFloatQueries = 3;
// For fewer queries, a second look at every row costs less than putting codes in tiles.
constexpr size_t kMinTiledQueries = 2;
// No screen pays unless it can dismiss more rows than this.
constexpr int64_t kMinSpareRows = 8;

class Planner {
 public:
  Planner(const Index& index, const Request& request, const ResultSink& sink, ThreadPool& pool)
      : index_(index),
        request_(request),
        goal_(request.goal),
        pool_(pool),
        source_(index, request.queries),
        runner_(index, source_, goal_, sink, pool),
        waiting_(source_.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  Statistics search() {
    if (index_.order().searched_slots() > (goal_.is_by_radius() ? 0 : goal_.k) + kMinSpareRows) {
      try_screens();
    }
    if (!waiting_.empty()) runner_.run(measure_all(index_, goal_), waiting_);
    return runner_.statistics();
  }

 private:
  void try_screens() {
    using enum StrategyKind;
    const Metric& metric = index_.metric();
    if (may_try(kProposals) && request_.proposals) {
      try_round(rerank_proposals(index_, goal_, *request_.proposals));
    }
    if (!index_.tree().empty()) {
      sort_by_leaf();
      if (may_try(kPackets) && suits_packets(index_, goal_) && (request_.forced || are_dense())) {
        try_round(walk_in_packets(index_, goal_));
      }
      if (may_try(kTree)) try_round(walk_tree(index_, goal_));
    }
    if (may_try(kEarlyStop) && request_.near_enough) {
      try_round(stop_early(index_, goal_, request_.near_enough));
    }
    if (may_try(kProjection)) try_projection();
    if (may_try(kSecondLook) && ByteQuery::serves(index_) &&
        (request_.forced || waiting_.size() < kMinTiledQueries)) {
      try_round(look_at_every_row(index_, goal_));
    }
    if (may_try(kCodes) && !index_.codes().empty()) try_scan(scan_codes);
    const bool floats_pay = request_.forced || waiting_.size() >= kMinFloatQueries ||
                            metric.kind == Distance::kMinkowski;
    if (may_try(kFloats) && floats_pay &&
        index_.kernels().screen_floats[static_cast<int>(metric.norm())]) {
      try_scan(scan_floats);
    }
  }

  bool may_try(StrategyKind kind) const {
    return !waiting_.empty() && request_.forced.value_or(kind) == kind;
  }

  // Leaves the queries that need a finer screen waiting, and returns those that guessed wrong.
  std::vector<int64_t> try_round(const Round& round) {
    const std::vector<int64_t> queries = std::exchange(waiting_, {});
    const std::vector<Outcome> outcomes = runner_.run(round, queries);
    std::vector<int64_t> guessed_wrong;
    for (size_t i = 0; i < queries.size(); ++i) {
      if (outcomes[i] == Outcome::kScreenTooCoarse) waiting_.push_back(queries[i]);
      if (outcomes[i] == Outcome::kGuessTooTight) guessed_wrong.push_back(queries[i]);
    }
    return guessed_wrong;
  }

  void try_scan(Round (*scan)(const Index&, Goal, ScanOptions)) {
    std::vector<int64_t> again =
        try_round(scan(index_, goal_, {!goal_.is_by_radius(), std::ssize(waiting_)}));
    if (again.empty()) return;
    const std::vector<int64_t> too_coarse = std::exchange(waiting_, std::move(again));
    try_round(scan(index_, goal_, {false, std::ssize(waiting_)}));
    waiting_.insert(waiting_.end(), too_coarse.begin(), too_coarse.end());
  }

  void try_projection() {
    const Projection* projection = index_.projection(
        {std::ssize(waiting_), goal_.usual_count(), bool(request_.forced)}, pool_);
    if (!projection) return;
    const ReducedQueries reduced = projection->reduce_and_sort(index_, source_, waiting_, pool_);
    try_round(scan_projection(index_, goal_, *projection, reduced));
  }

  // Where queries are sparse, each lane of a packet would pay for the leaves of all the others.
  bool are_dense() const {
    const int64_t leaves = index_.tree().partition().nodes().size() / 2;
    const double packets_a_leaf = 0.012 * std::pow(index_.dimensions(), 3);
    return std::ssize(waiting_) > packets_a_leaf * index_.kernels().tree.packet_size * leaves;
  }

  // Queries that follow each other then read the same leaves, which stay in the cache.
  void sort_by_leaf() {
    const Partition& partition = index_.tree().partition();
    if (waiting_.size() < partition.nodes().size() / 32 + 16) return;
    std::vector<uint32_t> leaves(waiting_.size());
    pool_.run_ranges(leaves.size(), 100 + index_.columns(), [&](int64_t begin, int64_t end, int) {
      constexpr int64_t kAtOnce = Partition::kAtOnce;
      Index::Workspace workspace(index_);
      std::vector<Point> points(kAtOnce, workspace.row);
      for (int64_t first = begin; first < end; first += kAtOnce) {
        std::array<const double*, kAtOnce> coordinates;
        for (int64_t i = 0; i < kAtOnce; ++i) {
          coordinates[i] =
              source_.read(waiting_[std::min(first + i, end - 1)], points[i], workspace);
        }
        std::copy_n(partition.leaves_of(coordinates).begin(), std::min(kAtOnce, end - first),
                    &leaves[first]);
      }
    });
    std::vector<int64_t> places(partition.nodes().size());
    for (uint32_t leaf : leaves) ++places[leaf];
    for (int64_t place = 0; uint32_t leaf : partition.leaves())
      place += std::exchange(places[leaf], place);
    std::vector<int64_t> sorted(waiting_.size());
    for (size_t i = 0; i < leaves.size(); ++i) sorted[places[leaves[i]]++] = waiting_[i];
    waiting_ = std::move(sorted);
  }

  const Index& index_;
  const Request& request_;
  Goal goal_;
  ThreadPool& pool_;
  const QuerySource source_;
  RoundRunner runner_;
  std::vector<int64_t> waiting_;
};

}  // namespace

Statistics search(const Index& index, const Request& request, const ResultSink& sink,
                  ThreadPool& pool) {
  request.goal.check(index.order().searched_rows() - !request.queries);
  if (index.order().searched_rows() == 0) return {};
  return Planner(index, request, sink, pool).search();
}

}  // namespace fastml::neighbors
