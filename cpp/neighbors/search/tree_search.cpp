// The strategy that walks the tree of boxes. A walk follows the float32 total of the k-th row, and
// only its last few hits are reranked. Where that proves nothing, a second walk takes the radius
// that those hits give.
#include <utility>

#include "neighbors/partition/tree_bound.h"
#include "neighbors/search/cost_model.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 32, kRowsBetweenCheckpoints = 100'000;

class TreeSearch : public Strategy {
 public:
  explicit TreeSearch(Worker& worker)
      : worker_(worker),
        index_(worker.index),
        tree_query_(index_.metric(), index_.quantizer(), index_.kernels()) {}

  void search(std::span<Query* const> queries, SlotRange) override {
    for (Query* query : queries) {
      ResultSet& results = query->results();
      tree_query_.prepare(query->point().coordinates());
      if (results.goal().is_by_radius()) {
        walk(*query, tree_query_.within(results.radius()));
      } else if (const float limit = walk(*query, tree_query_.nearest(results.wanted()));
                 limit < tree_query_.limit(results.radius())) {
        results.restart_within(results.radius());
        walk(*query, tree_query_.within(results.radius()));
      }
      query->finish();
      if (scratch_.counts.rows > kRowsBetweenCheckpoints) report();
    }
    report();
  }

 private:
  // Returns the walk's last limit.
  float walk(Query& query, Walk walk) {
    const auto kernel = index_.kernels().tree.walk[static_cast<int>(index_.quantizer().norm)];
    const size_t count = kernel(index_.tree().root(), walk, scratch_);
    query.rerank({scratch_.hits.data(), count});
    return walk.limit;
  }

  void report() {
    worker_.statistics.rows_screened += std::exchange(scratch_.counts, {}).rows;
    worker_.checkpoint();
  }

  Worker& worker_;
  const Index& index_;
  TreeQuery tree_query_;
  WalkScratch scratch_;
};

}  // namespace

Round walk_tree(const Index& index, Goal goal) {
  const double cycles = CostModel(index).tree_search(goal.usual_count());
  return {StrategyKind::kTree, {cycles, kBlock}, [](Worker& worker) {
            return std::make_unique<TreeSearch>(worker);
          }};
}

}  // namespace fastml::neighbors
