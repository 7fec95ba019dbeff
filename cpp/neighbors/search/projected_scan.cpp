// The strategy that screens a projection's codes. Each query walks the tree to its nearest leaves,
// which give it a radius, and then to the leaves within that. A leaf serves all its queries at
// once.
#include <algorithm>
#include <bit>

#include "neighbors/search/cost_model.h"
#include "neighbors/search/screened_query.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 240, kRerankedAtOnce = 16;
// The first stage reads this many rows for each neighbour, and the second this many times more.
constexpr int64_t kFirstRows = 40, kGrowth = 6;
constexpr int kStages = 3;

// The first stage passes all its rows, since it has no radius yet. Beyond those, a query may cost
// twice a scan.
double max_burden(const Index& index, Goal goal, int64_t leaf_rows) {
  const CostModel costs(index);
  return round_up(kFirstRows * goal.usual_count(), leaf_rows) +
         2 * costs.code_scan(0) / costs.exact_distance();
}

class ProjectedScan : public Strategy {
 public:
  ProjectedScan(Worker& worker, Goal goal, const Projection& projection,
                const ReducedQueries& reduced)
      : worker_(worker),
        index_(worker.index),
        goal_(goal),
        projection_(projection),
        leaf_rows_(projection.leaf_rows()),
        reduced_(reduced),
        max_burden_(max_burden(index_, goal, leaf_rows_)),
        hits_(kMaxLookups * leaf_rows_),
        screened_(worker.longest_block, ScreenedQuery(index_, worker.workspace)),
        visits_(divide_up(projection.slots().size(), leaf_rows_)) {}

  void search(std::span<Query* const> queries, SlotRange) override {
    queries_ = std::span(screened_).first(queries.size());
    for (size_t i = 0; i < queries.size(); ++i) {
      queries_[i].start_on_codes(*queries[i], reduced_.by_number[queries[i]->number()]);
    }
    is_visited_.assign(queries.size() * visits_.size(), false);
    int64_t leaves = divide_up(kFirstRows * goal_.usual_count(), leaf_rows_);
    for (int stage = goal_.is_by_radius() ? kStages : 1; stage <= kStages;
         ++stage, leaves *= kGrowth) {
      plan_visits(stage < kStages ? leaves : 0);
      read_leaves(stage == kStages);
      for (ScreenedQuery& query : queries_) {
        if (!is_dropped(query)) query.rerank_candidates();
      }
    }
    for (ScreenedQuery& query : queries_) {
      if (!is_dropped(query)) query.finish();
    }
  }

 private:
  struct Visit {
    int32_t query;
    float total;  // of the leaf's box
  };

  // A query that has cost too much turns to the index's own codes. Nothing more is done for it
  // here, so its burden never falls again.
  bool is_dropped(const ScreenedQuery& query) const { return query.burden() > max_burden_; }

  float limit_of(const ScreenedQuery& query) const {
    return is_dropped(query) ? -1 : projection_.widest_gap(index_, query.reduced(), query.radius());
  }

  // Lists the unread leaves within each query's radius: among so many of its nearest, or if 0 all.
  void plan_visits(int64_t nearest) {
    for (int32_t i = 0; i < std::ssize(queries_); ++i) {
      limits_[i] = limit_of(queries_[i]);
      if (limits_[i] < 0) continue;
      double place[kProductColumns];
      std::ranges::copy(*queries_[i].reduced().place, place);
      Walk walk = {place, 2, limits_[i], nearest, 1, 0};
      const size_t count =
          index_.kernels().tree.walk_to_leaves(projection_.tree().root(), walk, scratch_);
      for (const Hit hit : std::span(scratch_.hits).first(count)) {
        const uint32_t leaf = hit.slot / uint32_t(leaf_rows_);
        auto is_visited = is_visited_[i * visits_.size() + leaf];
        if (!is_visited) visits_[leaf].push_back({i, std::bit_cast<float>(-hit.score)});
        is_visited = true;
      }
    }
  }

  // Candidates wait for the end of the stage unless each query `has_radius` that is about right.
  void read_leaves(bool has_radius) {
    const Kernels& kernels = index_.kernels();
    ScreenedQuery* visitors[kBlock + 1];
    for (size_t leaf = 0; leaf < visits_.size(); ++leaf) {
      int64_t n = 0;
      for (const Visit visit : visits_[leaf]) {
        visitors[n] = &queries_[visit.query];
        n += visit.total <= limits_[visit.query];
      }
      visits_[leaf].clear();
      if (n == 0) continue;
      const int64_t begin = leaf * leaf_rows_;
      const int64_t end = std::min<int64_t>(begin + leaf_rows_, projection_.slots().size());
      screen_together(
          std::span(visitors).first(n), kernels.screen_bytes[static_cast<int>(Norm::kL2)],
          projection_.codes().tiles(begin, end, tiles_), leaf_rows_, hits_.data(), kernels);
      worker_.statistics.rows_screened += n * (end - begin);
      worker_.checkpoint();
      // Reranking as they go, the queries fetch a row that several need once.
      for (int64_t i = 0; i < n && has_radius; ++i) {
        if (visitors[i]->pending() < kRerankedAtOnce) continue;
        visitors[i]->rerank_unsorted();
        limits_[visitors[i] - queries_.data()] = limit_of(*visitors[i]);
      }
    }
  }

  Worker& worker_;
  const Index& index_;
  Goal goal_;
  const Projection& projection_;
  int64_t leaf_rows_;
  const ReducedQueries& reduced_;
  double max_burden_;

  Buffer<Hit> hits_;
  Scratch<int32_t> tiles_;
  std::vector<ScreenedQuery> screened_;
  std::span<ScreenedQuery> queries_;  // those of the block in hand
  std::array<float, kBlock> limits_;  // by query, on the totals of boxes
  WalkScratch scratch_;
  std::vector<std::vector<Visit>> visits_;  // by leaf, in the stage in hand
  std::vector<bool> is_visited_;            // by query, then by leaf
};

}  // namespace

Round scan_projection(const Index& index, Goal goal, const Projection& projection,
                      const ReducedQueries& reduced) {
  return {StrategyKind::kProjection,
          {projection.cost(index, goal.usual_count()), kBlock},
          [&, goal](Worker& worker) {
            return std::make_unique<ProjectedScan>(worker, goal, projection, reduced);
          }};
}

}  // namespace fastml::neighbors
