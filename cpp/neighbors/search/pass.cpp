#include "neighbors/search/pass.h"

#include <algorithm>
#include <cmath>

#include "neighbors/search/box_scan.h"
#include "neighbors/search/tree_walk.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kChunkBytes = 128 << 10;
constexpr int64_t kMaxChunkRows = 4096;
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
double break_even_share(double columns, double queries) {
  const double cycles_to_pack = 15 + 1.5 * columns;
  const double extra_cycles = 0.1 + 0.06 * columns + cycles_to_pack / std::min(queries, 200.0);
  return extra_cycles / (40 + 0.15 * columns);
}

int64_t choose_longest_chunk(const Index& index, const Method& method) {
  const Screen screen = method.screen;
  if (method.projection) return method.projection->boxes().points_per_box();
  if (screen == Screen::kTree) return index.tree().leaf_rows();
  const int64_t words =
      screen == Screen::kCodes ? index.codes().words_per_row() : index.dimensions();
  const int64_t rows =
      std::min({divide_up(kChunkBytes, 4 * words), kMaxChunkRows, index.order().searched_slots()});
  return round_up(rows, index.tile_rows());
}

}  // namespace

Pass::Pass(const Index& index, Goal goal, Method method, int64_t most_queries, ThreadPool& pool,
           int worker)
    : index_(index),
      goal_(goal),
      method_(method),
      pool_(pool),
      worker_(worker),
      longest_chunk_(choose_longest_chunk(index, method)),
      workspace_(index),
      hits_(std::min<int64_t>(most_queries, kMaxLookups) * longest_chunk_),
      queries_(most_queries, Query(index, workspace_)) {
  if (method.screen == Screen::kFloats) {
    float_tiles_ = FloatTiles(longest_chunk_, index.metric(), index.kernels());
  }
}

void Pass::add(const QuerySource& source, int64_t query) {
  source.read(query, queries_[count_].point(), workspace_);
  queries_[count_++].start(goal_, source.own_row(query), method_.screen,
                           method_.projection ? method_.reduced[query] : ReducedQuery());
}

void Pass::finish(Query& query) {
  outcomes_[&query - queries_.data()] = query.finish() ? Outcome::kFound : Outcome::kGuessTooTight;
}

void Pass::search(int64_t begin, int64_t end, int64_t all_queries) {
  outcomes_.assign(count_, Outcome::kScreenTooCoarse);
  active_.clear();
  for (Query& query : std::span(queries_).first(count_)) {
    if (!query.is_indifferent()) {
      active_.push_back(&query);
      continue;
    }
    if (begin == 0) query.take_first_rows();
    finish(query);
  }
  if (method_.screen == Screen::kFlock) return walk_in_flocks();
  if (method_.screen == Screen::kTree) {
    TreeWalk walk(index_, method_.guesses, hits_.data(), pool_, worker_);
    for (Query* query : active_) walk.search(*query);
  } else if (method_.projection) {
    BoxScan(index_, *method_.projection, hits_.data(), pool_, worker_).search(active_, goal_);
  } else {
    scan(begin, end, all_queries);
    rerank_in_step(begin, end);
  }
  for (Query* query : active_) finish(*query);
}

void Pass::rerank(const Proposals& proposals, std::span<const int64_t> numbers) {
  outcomes_.assign(count_, Outcome::kScreenTooCoarse);
  for (int64_t i = 0; i < count_; ++i) {
    const double* floor = proposals.floors ? proposals.floors + numbers[i] : nullptr;
    rerank(queries_[i], {proposals.slots + numbers[i] * proposals.count, size_t(proposals.count)},
           floor);
  }
}

void Pass::rerank(Query& query, std::span<const int64_t> slots, const double* floor) {
  if (query.is_indifferent()) return;
  const int64_t n_slots = index_.order().searched_slots();
  Hit* hits = proposed_.for_at_least(slots.size());
  int64_t count = 0;
  for (int64_t slot : slots)
    hits[count] = {uint32_t(slot), 0}, count += slot >= 0 && slot < n_slots;
  query.rerank({hits, size_t(count)});
  const bool is_expanded = method_.screen == Screen::kProposals;
  const bool is_proved = !floor || count == n_slots ||
                         query.float_query().is_beyond(*floor, query.radius(), is_expanded);
  if (is_proved && std::ssize(query.nearest()) == goal_.k) finish(query);
}

void Pass::walk_in_flocks() {
  const Kernels& kernels = index_.kernels();
  const TreeView tree = index_.tree().view(index_.quantizer());
  int64_t slots[kLargestFlock * kMaxFlockNeighbors];
  double floors[kLargestFlock];
  for (size_t first = 0; first < active_.size(); first += kernels.flock_size) {
    const int size = std::min<size_t>(kernels.flock_size, active_.size() - first);
    Flock flock = {{}, size, static_cast<int>(active_[first]->wanted()), slots, floors};
    for (int i = 0; i < size; ++i)
      flock.points[i] = active_[first + i]->float_query().floats().data();
    kernels.walk_flock[static_cast<int>(index_.quantizer().norm)](tree, flock);
    for (int i = 0; i < size; ++i) {
      rerank(*active_[first + i], {slots + i * flock.count, size_t(flock.count)}, floors + i);
    }
  }
}

void Pass::scan(int64_t begin, int64_t end, int64_t all_queries) {
  const int64_t slots = end - begin, k = goal_.usual_count();
  const double break_even = break_even_share(index_.dimensions(), all_queries);
  // Hamming distance has no finer screen to turn to.
  const bool may_give_up =
      method_.screen == Screen::kCodes && index_.quantizer().norm != Norm::kMismatches;

  for (int64_t seen = 0; seen < slots && !active_.empty();) {
    for (const int64_t mark = next_mark(seen, slots, index_.tile_rows()); seen < mark;) {
      const int64_t length = std::min(mark - seen, longest_chunk_);
      search_chunk(begin + seen, begin + seen + length);
      seen += length;
      if (length == longest_chunk_) pool_.checkpoint(worker_);
    }
    if (seen == slots) break;
    const int64_t rank = most_of_the_nearest(k, static_cast<double>(seen) / slots);
    for (Query* query : active_) {
      method_.guesses ? query->guess_radius(rank) : query->rerank_candidates();
    }
    if (!may_give_up) continue;
    // Early radii are wide on any data, so the codes get a head start.
    const double head_start = 64 + 8 * (method_.guesses ? rank : 4 * k) + break_even * slots / 64;
    const double most = head_start + break_even * seen;
    std::erase_if(active_, [&](const Query* query) { return query->burden() > most; });
  }
}

// The queries go through the rows together, so that a row which several need is fetched once.
void Pass::rerank_in_step(int64_t begin, int64_t end) {
  if (goal_.is_by_radius() || index_.columns() < kMinColumnsInStep) return;
  int64_t left = 0;
  for (Query* query : active_) left += query->rerank_likeliest();
  const int64_t stretches = left / (kRerankedAtOnce * active_.size() + 1);
  for (int64_t i = 1; i <= stretches; ++i) {
    for (Query* query : active_) query->rerank_before(begin + (end - begin) * i / stretches);
    pool_.checkpoint(worker_);
  }
}

void Pass::search_chunk(int64_t begin, int64_t end) {
  const Kernels& kernels = index_.kernels();
  const int norm = static_cast<int>(index_.quantizer().norm);
  const auto run_screen = [&](Kernels::Screen screen, const Tiles& tiles) {
    screen_together(active_, screen, tiles, longest_chunk_, hits_.data(), kernels);
  };
  if (const Codes& codes = index_.codes(); method_.screen == Screen::kCodes) {
    run_screen(codes.are_bits() ? kernels.screen_bits : kernels.screen_bytes[norm],
               codes.tiles(begin, end, code_tiles_));
  } else if (method_.screen == Screen::kFloats) {
    float_tiles_.fill(0, end - begin, index_.quantizer(), kernels, [&](int64_t i) {
      index_.prefetch(std::min(begin + i + index_.lookahead(), end - 1));
      return index_.read(begin + i, workspace_.row, workspace_);
    });
    run_screen(kernels.screen_floats[norm],
               float_tiles_.tiles(0, divide_up(end - begin, kernels.tile_rows), begin));
  } else {
    for (int64_t slot = begin; slot < end; ++slot) hits_[slot - begin] = {uint32_t(slot), 0};
    for (Query* query : active_) query->rerank({hits_.data(), size_t(end - begin)});
  }
}

}  // namespace fastml::neighbors
