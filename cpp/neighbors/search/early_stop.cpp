// The strategy for queries that any k rows within some distance would satisfy. Slots are scrambled,
// so if many rows lie that near, the first few slots hold k of them.
#include <algorithm>
#include <cmath>

#include "neighbors/search/cost_model.h"
#include "neighbors/search/row_screen.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 240, kFirstRows = 64;
// A query that is not satisfied within this share of the rows is searched in full.
constexpr double kMaxShare = 1.0 / 8;

class EarlyStop : public Strategy {
 public:
  EarlyStop(Worker& worker, Goal goal, const double* near_enough)
      : k_(goal.k),
        near_enough_(near_enough),
        tile_rows_(worker.index.tile_rows()),
        rows_(worker, !worker.index.codes().empty()) {}

  void search(std::span<Query* const> queries, SlotRange slots) override {
    for (Query* query : queries) {
      query->results().shrink_to(std::nextafter(near_enough_[query->number()], -INFINITY));
    }
    rows_.start(queries);
    for (int64_t seen = 0; seen < kMaxShare * slots.end && !rows_.active().empty();) {
      const int64_t end = round_up(std::max(kFirstRows, seen + seen / 2), tile_rows_);
      rows_.screen(seen, std::min(end, slots.end));
      seen = end;
      std::erase_if(rows_.active(), [&](ScreenedQuery* query) { return is_done(*query); });
    }
  }

 private:
  // A query is done once it has k rows. So is one for which the screen is too coarse, but that is
  // left unfinished.
  bool is_done(ScreenedQuery& query) const {
    if (query.found() + query.pending() < k_) return false;
    query.rerank_candidates();
    if (query.found() < k_) return query.burden() > 64 + 8 * k_;
    query.finish();
    return true;
  }

  int64_t k_;
  const double* near_enough_;
  int64_t tile_rows_;
  RowScreen rows_;
};

}  // namespace

Round stop_early(const Index& index, Goal goal, const double* near_enough) {
  return {StrategyKind::kEarlyStop,
          {kMaxShare * CostModel(index).code_scan(goal.k), kBlock},
          [=](Worker& worker) { return std::make_unique<EarlyStop>(worker, goal, near_enough); }};
}

}  // namespace fastml::neighbors
