// The strategy that screens a projection's codes. Each query reads its nearest boxes first, which
// give it a radius, and then only the boxes within that. A box serves all its queries at once.
#include <algorithm>

#include "core/batches.h"
#include "neighbors/partition/median.h"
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
double max_burden(const Index& index, Goal goal, const Boxes& boxes) {
  const CostModel costs(index);
  return round_up(kFirstRows * goal.usual_count(), boxes.points_per_box()) +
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
        boxes_(projection.boxes()),
        reduced_(reduced),
        max_burden_(max_burden(index_, goal, boxes_)),
        hits_(kMaxLookups * boxes_.points_per_box()),
        screened_(worker.longest_block, ScreenedQuery(index_, worker.workspace)) {}

  void search(std::span<Query* const> queries, SlotRange) override {
    queries_ = std::span(screened_).first(queries.size());
    for (size_t i = 0; i < queries.size(); ++i) {
      queries_[i].start_on_codes(*queries[i], reduced_.by_number[queries[i]->number()]);
    }
    plan_stages(divide_up(kFirstRows * goal_.usual_count(), boxes_.points_per_box()));
    for (int stage = 0; stage < kStages; ++stage) {
      read_boxes(stage, stage == kStages - 1 || goal_.is_by_radius());
      for (ScreenedQuery& query : queries_) {
        if (!is_dropped(query)) query.rerank_candidates();
      }
    }
    for (ScreenedQuery& query : queries_) {
      if (!is_dropped(query)) query.finish();
    }
  }

 private:
  // A query that has cost too much turns to the index's own codes. Nothing more is done for it
  // here, so its burden never falls again.
  bool is_dropped(const ScreenedQuery& query) const { return query.burden() > max_burden_; }

  void plan_stages(int64_t nearest_boxes) {
    const int64_t count = queries_.size(), boxes = boxes_.count();
    gaps_.resize(boxes * count);
    floors_.fill(std::vector<float>(count, INFINITY));
    floors_[0].assign(count, -1);
    std::vector<float> gaps(boxes);
    std::vector<Keyed<float>> ranked(boxes), spare(boxes);
    for (int64_t i = 0; i < count; ++i) {
      boxes_.find_distances(*queries_[i].reduced().place, gaps.data(), index_.kernels());
      for (int64_t box = 0; box < boxes; ++box)
        ranked[box].key = gaps_[box * count + i] = gaps[box];
      std::span<Keyed<float>> nearest = ranked;
      for (int stage = kStages - 1; stage > 0; --stage) {
        const int64_t rank = std::min<int64_t>(nearest_boxes * std::pow(kGrowth, stage - 1), boxes);
        put_nth_in_place(nearest, rank - 1, spare.data());
        floors_[stage][i] = nearest[rank - 1].key;
        nearest = nearest.first(rank);
      }
    }
  }

  // Candidates wait for the end of the stage unless each query `has_radius` that is about right.
  void read_boxes(int stage, bool has_radius) {
    const int64_t count = queries_.size(), length = boxes_.points_per_box();
    const Kernels& kernels = index_.kernels();
    std::vector<float> limits(count);
    const auto update_limit = [&](int64_t i) {
      const ScreenedQuery& query = queries_[i];
      const float widest = projection_.widest_gap(index_, query.reduced(), query.radius());
      limits[i] = is_dropped(query) ? -1 : std::min(floors_[stage + 1][i], widest);
    };
    for (int64_t i = 0; i < count; ++i) update_limit(i);

    std::vector<ScreenedQuery*> visitors(count + 1);
    for (int64_t box = 0; box < boxes_.count(); ++box) {
      int64_t n = 0;
      const float *gaps = &gaps_[box * count], *floors = floors_[stage].data();
      const auto load = [&](int64_t i) {
        return 2 * i + ((gaps[i] > floors[i]) & (gaps[i] <= limits[i]));
      };
      load_then_put(count, load, [&](uint64_t value) {
        visitors[n] = &queries_[value / 2];
        n += value % 2;
      });
      if (n == 0) continue;
      const int64_t begin = box * length,
                    end = std::min(begin + length, std::ssize(boxes_.order()));
      screen_together(std::span(visitors).first(n),
                      kernels.screen_bytes[static_cast<int>(Norm::kL2)],
                      projection_.codes().tiles(begin, end, tiles_), length, hits_.data(), kernels);
      worker_.statistics.rows_screened += n * (end - begin);
      worker_.checkpoint();
      // Reranking as they go, the queries fetch a row that several need once.
      for (int64_t i = 0; i < n && has_radius; ++i) {
        if (visitors[i]->pending() < kRerankedAtOnce) continue;
        visitors[i]->rerank_unsorted();
        update_limit(visitors[i] - queries_.data());
      }
    }
  }

  Worker& worker_;
  const Index& index_;
  Goal goal_;
  const Projection& projection_;
  const Boxes& boxes_;
  const ReducedQueries& reduced_;
  double max_burden_;

  Buffer<Hit> hits_;
  Scratch<int32_t> tiles_;
  std::vector<ScreenedQuery> screened_;
  std::span<ScreenedQuery> queries_;  // those of the block in hand
  std::vector<float> gaps_;           // by box, then by query
  // By query: a stage reads the boxes whose gaps lie above its own floor, and up to the next one's.
  std::array<std::vector<float>, kStages + 1> floors_;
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
