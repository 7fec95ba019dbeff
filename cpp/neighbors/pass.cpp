#include "neighbors/pass.h"

#include <algorithm>
#include <cmath>

namespace fastml {
namespace {

constexpr int64_t kChunkBytes = 128 << 10;
constexpr int64_t kMostChunkRows = 4096;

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
double break_even_share(double columns, double queries) {
  const double cycles_to_pack = 15 + 1.5 * columns;
  const double extra_cycles = 0.1 + 0.06 * columns + cycles_to_pack / std::min(queries, 200.0);
  return extra_cycles / (40 + 0.15 * columns);
}

int64_t choose_longest_chunk(const Index& index) {
  const int64_t words = index.codes().empty() ? index.columns() : index.codes().words_per_row();
  const int64_t rows =
      std::min({divide_up(kChunkBytes, 4 * words), kMostChunkRows, index.order().searched_slots()});
  return round_up(rows, index.kernels().tile_rows);
}

}  // namespace

Pass::Pass(const Index& index, int64_t k, Method method, int64_t most_queries)
    : index_(index),
      k_(k),
      method_(method),
      longest_chunk_(choose_longest_chunk(index)),
      scratch_(index),
      float_tiles_(index),
      hits_(std::min<int64_t>(most_queries, kMostLookups) * longest_chunk_),
      queries_(most_queries, Query(index, scratch_)) {}

void Pass::add_query(const MatrixView& queries, int64_t row) {
  index_.kernels().read_row(queries, row, queries_[count_].point());
  queries_[count_++].start(k_, RowOrder::kNone, method_.screen);
}

void Pass::add_fitted_row(int64_t slot, uint32_t row) {
  index_.read(slot, queries_[count_].point(), scratch_);
  queries_[count_++].start(k_, row, method_.screen);
}

void Pass::run(int64_t begin, int64_t end, int64_t all_queries, Team& team, int worker) {
  active_.clear();
  for (Query& query : std::span(queries_).first(count_)) active_.push_back(&query);
  const int64_t slots = end - begin;
  const double break_even = break_even_share(index_.columns(), all_queries);

  for (int64_t seen = 0; seen < slots && !active_.empty();) {
    for (const int64_t mark = next_mark(seen, slots, index_.kernels().tile_rows); seen < mark;) {
      const int64_t length = std::min(mark - seen, longest_chunk_);
      search_chunk(begin + seen, begin + seen + length);
      seen += length;
      if (length == longest_chunk_) team.checkpoint(worker);
    }
    if (seen == slots) break;
    const int64_t rank = most_of_the_nearest(k_, static_cast<double>(seen) / slots);
    for (Query* query : active_) {
      method_.guesses ? query->guess_radius(rank) : query->decide_candidates();
    }
    // Early radii are wide on any data, so the codes get a head start.
    const double head_start = 64 + 8 * (method_.guesses ? rank : 4 * k_) + break_even * slots / 64;
    if (method_.screen == Screen::kCodes) give_up_above(head_start + break_even * seen);
  }

  outcomes_.assign(count_, Outcome::kScreenTooCoarse);
  for (Query* query : active_) {
    query->decide_candidates();
    outcomes_[query - queries_.data()] =
        query->is_complete() ? Outcome::kFound : Outcome::kGuessTooTight;
  }
}

void Pass::give_up_above(double burden) {
  std::erase_if(active_, [&](const Query* query) { return query->burden() > burden; });
}

void Pass::search_chunk(int64_t begin, int64_t end) {
  const Kernels& kernels = index_.kernels();
  const Codes& codes = index_.codes();
  switch (method_.screen) {
    case Screen::kCodes:
      run_screen(codes.are_bits() ? kernels.screen_bits : kernels.screen_bytes,
                 codes.tiles(begin, end));
      break;
    case Screen::kFloats:
      for (int64_t slot = begin; slot < end; slot += float_tiles_.capacity()) {
        const int64_t last = std::min(end, slot + float_tiles_.capacity());
        run_screen(kernels.screen_floats, float_tiles_.pack(slot, last, scratch_));
      }
      break;
    case Screen::kNone:
      for (Query* query : active_) query->decide_slots(begin, end);
  }
}

void Pass::run_screen(Kernels::Screen screen, const Tiles& tiles) {
  const size_t group_size = index_.kernels().lookups_per_screen;
  const auto hits_of = [&](size_t i) { return hits_.data() + i * longest_chunk_; };
  for (size_t first = 0; first < active_.size(); first += group_size) {
    const auto group =
        std::span(active_).subspan(first, std::min(group_size, active_.size() - first));
    Lookup lookups[kMostLookups];
    for (size_t i = 0; i < group.size(); ++i) lookups[i] = group[i]->lookup(hits_of(i));
    screen(tiles, lookups, group.size());
    for (size_t i = 0; i < group.size(); ++i) {
      if (lookups[i].hits != hits_of(i)) group[i]->take({hits_of(i), lookups[i].hits});
    }
  }
}

}  // namespace fastml
