#include "neighbors/search/box_scan.h"

#include <algorithm>

#include "core/batches.h"
#include "neighbors/partition/median.h"

namespace fastml::neighbors {
namespace {

// The first stage reads this many rows for each neighbour, and the second this many times more.
constexpr int64_t kFirstRows = 40, kGrowth = 6;
constexpr int64_t kRerankedAtOnce = 16;

}  // namespace

BoxScan::BoxScan(const Index& index, const Projection& projection, Hit* hits, ThreadPool& pool,
                 int worker)
    : index_(index),
      projection_(projection),
      boxes_(projection.boxes()),
      hits_(hits),
      pool_(pool),
      worker_(worker),
      most_burden_(Projection::most_exact_distances(index)) {}

void BoxScan::search(std::vector<Query*>& queries, Goal goal) {
  plan(queries, divide_up(kFirstRows * goal.usual_count(), boxes_.points_per_box()));
  for (int stage = 0; stage < kStages; ++stage) {
    read_boxes(queries, stage, stage == kStages - 1 || goal.is_by_radius());
    for (Query* query : queries) {
      if (!is_dropped(*query)) query->rerank_candidates();
    }
  }
  std::erase_if(queries, [&](const Query* query) { return is_dropped(*query); });
}

void BoxScan::plan(std::span<Query* const> queries, int64_t nearest_boxes) {
  const int64_t count = queries.size(), boxes = boxes_.count();
  gaps_.resize(boxes * count);
  floors_.fill(std::vector<float>(count, INFINITY));
  floors_[0].assign(count, -1);
  std::vector<float> gaps(boxes);
  std::vector<Keyed<float>> ranked(boxes), spare(boxes);
  for (int64_t i = 0; i < count; ++i) {
    boxes_.measure(*queries[i]->reduced().place, gaps.data());
    for (int64_t box = 0; box < boxes; ++box) ranked[box].key = gaps_[box * count + i] = gaps[box];
    std::span<Keyed<float>> nearest = ranked;
    for (int stage = kStages - 1; stage > 0; --stage) {
      const int64_t rank = std::min<int64_t>(nearest_boxes * std::pow(kGrowth, stage - 1), boxes);
      put_nth_in_place(nearest, rank - 1, spare.data());
      floors_[stage][i] = nearest[rank - 1].key;
      nearest = nearest.first(rank);
    }
  }
}

void BoxScan::read_boxes(std::span<Query* const> queries, int stage, bool has_radius) {
  const int64_t count = queries.size(), length = boxes_.points_per_box();
  const Kernels& kernels = index_.kernels();
  std::vector<float> limits(count);
  const auto update_limit = [&](int64_t i) {
    const Query& query = *queries[i];
    const float widest = projection_.widest_gap(index_, query.reduced(), query.radius());
    limits[i] = is_dropped(query) ? -1 : std::min(floors_[stage + 1][i], widest);
  };
  for (int64_t i = 0; i < count; ++i) update_limit(i);

  std::vector<int64_t> numbers(count);
  std::vector<Query*> visitors(count);
  for (int64_t box = 0; box < boxes_.count(); ++box) {
    int64_t n = 0;
    const float *gaps = &gaps_[box * count], *floors = floors_[stage].data();
    const auto load = [&](int64_t i) {
      return 2 * i + ((gaps[i] > floors[i]) & (gaps[i] <= limits[i]));
    };
    load_then_put(count, load, [&](uint64_t value) { numbers[n] = value / 2, n += value % 2; });
    if (n == 0) continue;
    for (int64_t i = 0; i < n; ++i) visitors[i] = queries[numbers[i]];
    const int64_t begin = box * length, end = std::min(begin + length, std::ssize(boxes_.order()));
    screen_together(std::span(visitors).first(n), kernels.screen_bytes[static_cast<int>(Norm::kL2)],
                    projection_.codes().tiles(begin, end, scratch_), length, hits_, kernels);
    pool_.checkpoint(worker_);
    // Deciding as they go, the queries fetch a row that several need once.
    for (int64_t i = 0; i < n && has_radius; ++i) {
      if (visitors[i]->pending() < kRerankedAtOnce) continue;
      visitors[i]->rerank_unsorted();
      update_limit(numbers[i]);
    }
  }
}

}  // namespace fastml::neighbors
