#include "neighbors/pass.h"

#include <algorithm>
#include <cmath>

namespace fastml {
namespace {

constexpr int64_t kChunkBytes = 128 << 10;
constexpr int64_t kMostChunkRows = 4096;

// Packing float tiles costs about as much as this many queries' exact distances.
constexpr size_t kFewestFloatQueries = 3;

Screen choose_first_screen(const Index& index, int64_t k) {
  if (index.order().searched_slots() <= k + 8) return Screen::kNone;
  return index.codes().empty() ? Screen::kFloats : Screen::kCodes;
}

int64_t choose_longest_chunk(const Index& index) {
  const int64_t words = index.codes().empty() ? index.columns() : index.codes().words_per_row();
  const int64_t rows =
      std::min({divide_up(kChunkBytes, 4 * words), kMostChunkRows, index.order().searched_slots()});
  return round_up(rows, index.kernels().tile_rows);
}

// Slots are scrambled, so those seen so far hold a binomial share of the k nearest rows. Fewer than
// this many do, for all but about one query in a thousand.
int64_t safe_rank(int64_t k, double share_seen) {
  const double mean = k * share_seen;
  return std::min<int64_t>(k, std::ceil(mean + 3.3 * std::sqrt(mean * (1 - share_seen)) + 1.5));
}

}  // namespace

Pass::Pass(const Index& index, int64_t k, int64_t most_queries)
    : index_(index),
      k_(k),
      first_screen_(choose_first_screen(index, k)),
      longest_chunk_(choose_longest_chunk(index)),
      scratch_(index),
      float_tiles_(index),
      hits_(std::min<int64_t>(most_queries, kMostLookups) * longest_chunk_),
      queries_(most_queries, Query(index, scratch_)) {}

void Pass::add_query(const MatrixView& queries, int64_t row) {
  index_.kernels().read_row(queries, row, queries_[count_].point());
  start_next(RowOrder::kNone);
}

void Pass::add_fitted_row(int64_t slot, uint32_t row) {
  index_.read(slot, queries_[count_].point(), scratch_);
  start_next(row);
}

void Pass::start_next(uint32_t own_row) { queries_[count_++].start(k_, own_row, first_screen_); }

void Pass::run(int64_t begin, int64_t end, Team& team, int worker) {
  unfinished_.clear();
  for (Query& query : std::span(queries_).first(count_)) unfinished_.push_back(&query);
  // A guess counts rows as if each had a slot of its own.
  const RowOrder& order = index_.order();
  for (bool may_guess : {order.searched_slots() == order.searched_rows(), false}) {
    sweep(begin, end, may_guess, team, worker);
    std::erase_if(unfinished_, [](Query* query) { return query->finish(); });
    if (unfinished_.empty()) break;
    for (Query* query : unfinished_) query->restart();
  }
}

void Pass::sweep(int64_t begin, int64_t end, bool may_guess, Team& team, int worker) {
  const int64_t shortest_chunk = std::max(index_.kernels().tile_rows, 32);
  for (int64_t slot = begin; slot < end;) {
    // Thresholds are fixed for a chunk, so chunks start short, while the radii shrink fast.
    const int64_t length = std::min(std::max(slot - begin, shortest_chunk), longest_chunk_);
    const int64_t chunk_end = std::min(slot + length, end);
    const double allowance = useless_allowance(slot - begin, end - begin);
    for (auto& queries : on_screen_) queries.clear();
    for (Query* query : unfinished_) {
      query->review_screen(allowance);
      on_screen_[static_cast<int>(query->screen())].push_back(query);
    }
    const double share_seen = static_cast<double>(chunk_end - begin) / (end - begin);
    search_chunk(slot, chunk_end, may_guess ? safe_rank(k_, share_seen) : k_);
    slot = chunk_end;
    if (slot < end) team.checkpoint(worker);
  }
}

void Pass::search_chunk(int64_t begin, int64_t end, int64_t rank) {
  const Kernels& kernels = index_.kernels();
  const Codes& codes = index_.codes();
  auto& [on_codes, on_floats, unscreened] = on_screen_;
  if (!on_codes.empty()) {
    run_screen(codes.are_bits() ? kernels.screen_bits : kernels.screen_bytes,
               codes.tiles(begin, end), on_codes, rank);
  }
  if (on_floats.size() >= kFewestFloatQueries) {
    for (int64_t slot = begin; slot < end; slot += float_tiles_.capacity()) {
      const int64_t last = std::min(end, slot + float_tiles_.capacity());
      run_screen(kernels.screen_floats, float_tiles_.pack(slot, last, scratch_), on_floats, rank);
    }
  } else {
    unscreened.insert(unscreened.end(), on_floats.begin(), on_floats.end());
  }
  for (Query* query : unscreened) query->decide_all(begin, end, rank);
}

void Pass::run_screen(Kernels::Screen screen, const Tiles& tiles, std::span<Query*> queries,
                      int64_t rank) {
  const size_t group_size = index_.kernels().lookups_per_screen;
  std::span<Query*> previous;
  for (size_t first = 0; first < queries.size(); first += group_size) {
    const auto group = queries.subspan(first, std::min(group_size, queries.size() - first));
    const auto hits_of = [&](size_t i) { return hits_.data() + i * longest_chunk_; };
    Lookup lookups[kMostLookups];
    for (size_t i = 0; i < group.size(); ++i) lookups[i] = group[i]->lookup(hits_of(i));
    screen(tiles, lookups, group.size());
    for (size_t i = 0; i < group.size(); ++i) group[i]->take({hits_of(i), lookups[i].hits});
    // One group behind, so that the rows it needs have arrived from memory meanwhile.
    for (Query* query : previous) query->decide_hits(rank);
    previous = group;
  }
  for (Query* query : previous) query->decide_hits(rank);
}

// The codes are worth keeping while their useless hits cost less than screening in floats would
// add. Early hits are many on any data, so a query gets a head start.
double Pass::useless_allowance(int64_t slots_seen, int64_t slots) const {
  const double columns = index_.columns();
  const double extra_cycles_per_row = unfinished_.size() < 16 ? 10 + columns : 0.1 + 0.06 * columns;
  const double cycles_per_hit = 50 + 0.3 * columns;
  return (slots_seen + slots / 8.0) * extra_cycles_per_row / cycles_per_hit + 16 * (k_ + 4);
}

}  // namespace fastml
