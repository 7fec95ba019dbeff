// The strategy that screens every row, as codes or as floats, while each query's radius shrinks.
#include <algorithm>
#include <cmath>

#include "neighbors/search/cost_model.h"
#include "neighbors/search/row_screen.h"

namespace fastml::neighbors {
namespace {

// A block of queries shares one read of the rows. Codes that stay in the cache need little sharing,
// and floats, which are packed anew for each block, need more.
constexpr int64_t kCachedBlock = 30, kCodesBlock = 240, kFloatsBlock = 600;
constexpr int64_t kCachedBytes = 400 << 10;
constexpr int64_t kMinColumnsInStep = 96, kRerankedAtOnce = 16;

// Radii shrink at marks: after half of the rows, a sixth, an eighteenth and so on.
constexpr int64_t kMarkRatio = 3, kEarliestMark = 32;

int64_t next_mark(int64_t seen, int64_t slots, int64_t tile_rows) {
  int64_t next = slots;
  for (int64_t mark = slots / 2; mark >= kEarliestMark; mark /= kMarkRatio) {
    if (round_up(mark, tile_rows) > seen) next = std::min(next, round_up(mark, tile_rows));
  }
  return next;
}

// Slots are scrambled, so those seen hold a binomial share of the k nearest rows. For all but about
// one query in a thousand, that share is at most this many rows.
int64_t most_of_the_nearest(int64_t k, double share_seen) {
  const double mean = k * share_seen;
  return std::ceil(mean + 3.3 * std::sqrt(mean * (1 - share_seen)) + 0.5);
}

// The share of the rows that the codes may pass before floats would be cheaper.
double break_even_share(const Index& index, int64_t queries) {
  const CostModel costs(index);
  const double extra = costs.screen_floats() - costs.screen_codes(index.dimensions()) +
                       costs.pack_floats() / std::min(queries, kFloatsBlock / 3);
  // Rows that pass so often are mostly in the cache.
  return extra / (costs.exact_distance() / 4);
}

class Scan : public Strategy {
 public:
  Scan(Worker& worker, Goal goal, bool reads_codes, ScanOptions options)
      : worker_(worker),
        index_(worker.index),
        goal_(goal),
        reads_codes_(reads_codes),
        guesses_(options.guesses),
        break_even_(break_even_share(index_, options.all_queries)),
        rows_(worker, reads_codes),
        active_(rows_.active()) {}

  void search(std::span<Query* const> queries, SlotRange slots) override {
    rows_.start(queries);
    scan(slots.begin, slots.end - slots.begin);
    rerank_in_step(slots);
    for (ScreenedQuery* query : active_) query->finish();
  }

 private:
  void scan(int64_t begin, int64_t slots) {
    const int64_t k = goal_.usual_count();
    // Hamming distance has no finer screen to turn to.
    const bool may_give_up = reads_codes_ && index_.quantizer().norm != Norm::kMismatches;
    for (int64_t seen = 0; seen < slots && !active_.empty();) {
      const int64_t mark = next_mark(seen, slots, index_.tile_rows());
      rows_.screen(begin + seen, begin + mark);
      seen = mark;
      if (seen == slots) break;
      const int64_t rank = most_of_the_nearest(k, static_cast<double>(seen) / slots);
      for (ScreenedQuery* query : active_) {
        guesses_ ? query->guess_radius(rank) : query->rerank_candidates();
      }
      if (!may_give_up) continue;
      // Early radii are wide on any data, so the codes get a head start.
      const double head_start = 64 + 8 * (guesses_ ? rank : 4 * k) + break_even_ * slots / 64;
      const double most = head_start + break_even_ * seen;
      std::erase_if(active_, [&](const ScreenedQuery* query) { return query->burden() > most; });
    }
  }

  // The queries go through the rows together, so that a row which several need is fetched once.
  void rerank_in_step(SlotRange slots) {
    if (goal_.is_by_radius() || index_.columns() < kMinColumnsInStep) return;
    int64_t left = 0;
    for (ScreenedQuery* query : active_) left += query->rerank_likeliest();
    const int64_t stretches = left / (kRerankedAtOnce * active_.size() + 1);
    for (int64_t i = 1; i <= stretches; ++i) {
      const int64_t end = slots.begin + (slots.end - slots.begin) * i / stretches;
      for (ScreenedQuery* query : active_) query->rerank_before(end);
      worker_.checkpoint();
    }
  }

  Worker& worker_;
  const Index& index_;
  Goal goal_;
  bool reads_codes_, guesses_;
  double break_even_;
  RowScreen rows_;
  std::vector<ScreenedQuery*>& active_;
};

}  // namespace

Round scan_codes(const Index& index, Goal goal, ScanOptions options) {
  const CostModel costs(index);
  const int64_t block = index.codes().bytes() > kCachedBytes ? kCodesBlock : kCachedBlock;
  return {StrategyKind::kCodes,
          {costs.code_scan(goal.usual_count()), block, costs.fetch_codes()},
          [=](Worker& worker) { return std::make_unique<Scan>(worker, goal, true, options); }};
}

Round scan_floats(const Index& index, Goal goal, ScanOptions options) {
  const CostModel costs(index);
  const double to_pack = index.order().searched_slots() * costs.pack_floats();
  return {StrategyKind::kFloats,
          {costs.float_scan(goal.usual_count()), kFloatsBlock, to_pack},
          [=](Worker& worker) { return std::make_unique<Scan>(worker, goal, false, options); }};
}

}  // namespace fastml::neighbors
