#include "neighbors/search.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "neighbors/search/plan.h"
#include "neighbors/search/query_source.h"

namespace fastml::neighbors {
namespace {

// Packing float tiles costs about as much as this many queries' exact distances.
constexpr size_t kMinFloatQueries = 3;
constexpr int64_t kQueriesToPrefetch = 8;

using QueryList = std::vector<int64_t>;

// Every query first tries the cheapest method. Those that it fails are gathered from all blocks,
// and share another round.
class Planner {
 public:
  Planner(const Index& index, const Request& request, const ResultSink& sink, ThreadPool& pool)
      : index_(index),
        request_(request),
        source_(index, request.queries),
        sink_(sink),
        pool_(pool),
        waiting_(source_.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  void search() {
    const Goal goal = request_.goal;
    const Metric& metric = index_.metric();
    if (index_.order().searched_slots() > (goal.is_by_radius() ? 0 : goal.k) + 8) {
      if (request_.proposals) try_screen(Screen::kProposals);
      if (!index_.tree().empty()) {
        sort_by_leaf();
        if (suits_flocks()) try_screen(Screen::kFlock);
        try_screen(Screen::kTree);
      }
      if (const Projection* fewer = index_.projection(waiting_.size(), goal.usual_count(), pool_)) {
        const ReducedQueries reduced = fewer->reduce_and_sort(index_, source_, waiting_, pool_);
        try_screen(Screen::kCodes, fewer, reduced.by_number);
      }
      if (!index_.codes().empty()) try_screen(Screen::kCodes);
      if (index_.kernels().screen_floats[static_cast<int>(metric.norm())] &&
          (waiting_.size() >= kMinFloatQueries || metric.kind == Distance::kMinkowski)) {
        try_screen(Screen::kFloats);
      }
    }
    run({Screen::kNone}, waiting_);
  }

 private:
  // Leaves the queries that need a finer screen waiting.
  void try_screen(Screen screen, const Projection* projection = nullptr,
                  std::span<const ReducedQuery> reduced = {}) {
    QueryList queries = std::exchange(waiting_, {});
    bool guesses =
        screen != Screen::kProposals && screen != Screen::kFlock && !request_.goal.is_by_radius();
    for (; !queries.empty(); guesses = false) {
      const std::vector<Outcome> outcomes = run({screen, guesses, projection, reduced}, queries);
      QueryList again;
      for (size_t i = 0; i < queries.size(); ++i) {
        if (outcomes[i] == Outcome::kFound) continue;
        (guesses && outcomes[i] == Outcome::kGuessTooTight ? again : waiting_)
            .push_back(queries[i]);
      }
      queries = std::move(again);
    }
  }

  // Where queries are sparse, each lane of a flock would pay for the leaves of all the others.
  bool suits_flocks() const {
    const Kernels& kernels = index_.kernels();
    return kernels.walk_flock[static_cast<int>(index_.quantizer().norm)] &&
           index_.dimensions() <= kMaxFlockDimensions && request_.goal.k < kMaxFlockNeighbors &&
           std::ssize(waiting_) > 0.2 * kernels.flock_size * index_.tree().leaves();
  }

  // Queries that follow each other then read the same leaves, which stay in the cache.
  void sort_by_leaf() {
    const KdTree& tree = index_.tree();
    if (std::ssize(waiting_) < tree.leaves() / 16 + 16) return;
    std::vector<uint32_t> leaves(waiting_.size());
    pool_.run_ranges(leaves.size(), 300 + index_.columns(), [&](int64_t begin, int64_t end, int) {
      Index::Workspace workspace(index_);
      std::vector<Point> points(KdTree::kAtOnce, workspace.row);
      for (int64_t first = begin; first < end; first += KdTree::kAtOnce) {
        std::array<const double*, KdTree::kAtOnce> coordinates;
        for (int64_t i = 0; i < KdTree::kAtOnce; ++i) {
          coordinates[i] =
              source_.read(waiting_[std::min(first + i, end - 1)], points[i], workspace);
        }
        std::copy_n(tree.leaves_of(coordinates).begin(), std::min(KdTree::kAtOnce, end - first),
                    &leaves[first]);
      }
    });
    std::vector<int64_t> places(tree.leaves());
    for (uint32_t leaf : leaves) ++places[leaf];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
    QueryList sorted(waiting_.size());
    for (size_t i = 0; i < leaves.size(); ++i) sorted[places[leaves[i]]++] = waiting_[i];
    waiting_ = std::move(sorted);
  }

  std::vector<Outcome> run(Method method, const QueryList& queries) {
    if (queries.empty()) return {};
    const int64_t count = queries.size(), slots = index_.order().searched_slots();
    const Plan plan(index_, count, request_.goal, method, pool_);
    std::vector<std::unique_ptr<Pass>> passes(plan.workers);
    // By query, then by part.
    std::vector<Outcome> outcomes(count * plan.parts);
    std::vector<std::vector<Neighbor>> found(plan.parts > 1 ? outcomes.size() : 0);

    pool_.run(plan.blocks * plan.parts, plan.workers, [&](int64_t task, int worker) {
      const int64_t part = task % plan.parts, first = task / plan.parts * plan.block_length;
      const int64_t last = std::min(first + plan.block_length, count);
      auto& pass = passes[worker];
      if (!pass) {
        pass =
            std::make_unique<Pass>(index_, request_.goal, method, plan.block_length, pool_, worker);
      }
      pass->clear();
      for (int64_t i = first; i < last; ++i) {
        source_.prefetch(queries[std::min(i + kQueriesToPrefetch, count - 1)]);
        pass->add(source_, queries[i]);
      }
      if (method.screen == Screen::kProposals) {
        pass->rerank(*request_.proposals, std::span(queries).subspan(first, last - first));
      } else {
        const int64_t begin = part * plan.part_length;
        pass->search(begin, std::min(begin + plan.part_length, slots), count);
      }
      for (int64_t i = first; i < last; ++i) {
        const std::span<const Neighbor> nearest = pass->nearest(i - first);
        outcomes[i * plan.parts + part] = pass->outcome(i - first);
        if (plan.parts > 1) {
          found[i * plan.parts + part].assign(nearest.begin(), nearest.end());
        } else if (outcomes[i] == Outcome::kFound) {
          sink_(queries[i], nearest);
        }
      }
    });

    for (int64_t i = 0; plan.parts > 1 && i < count; ++i) {
      const auto of_parts = outcomes.begin() + i * plan.parts;
      outcomes[i] = *std::max_element(of_parts, of_parts + plan.parts);
      if (outcomes[i] != Outcome::kFound) continue;
      sink_(queries[i], merged(std::span(found).subspan(i * plan.parts, plan.parts)));
    }
    outcomes.resize(count);
    return outcomes;
  }

  std::vector<Neighbor> merged(std::span<const std::vector<Neighbor>> parts) const {
    std::vector<Neighbor> all;
    for (const std::vector<Neighbor>& part : parts) {
      const auto middle = all.insert(all.end(), part.begin(), part.end());
      std::inplace_merge(all.begin(), middle, all.end());
      all.resize(std::min<int64_t>(all.size(), request_.goal.k));
    }
    return all;
  }

  const Index& index_;
  const Request& request_;
  const QuerySource source_;
  const ResultSink& sink_;
  ThreadPool& pool_;
  QueryList waiting_;
};

}  // namespace

void search(const Index& index, const Request& request, const ResultSink& sink, ThreadPool& pool) {
  const Goal goal = request.goal;
  const int64_t available = index.order().searched_rows() - !request.queries;
  if (!goal.is_by_radius() && (goal.k < 1 || goal.k > available)) {
    throw std::invalid_argument("k must be from 1 to the rows to find");
  }
  if (index.order().searched_rows() > 0) Planner(index, request, sink, pool).search();
}

}  // namespace fastml::neighbors
