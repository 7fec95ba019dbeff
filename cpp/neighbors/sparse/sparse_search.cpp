// The search of a SparseIndex, after Turtle and Flood's MaxScore. A query's short lists give it a
// radius. It then skips as many long lists as cannot together bring a row near that radius.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "neighbors/search/result_set.h"
#include "neighbors/sparse/pair_distance.h"
#include "neighbors/sparse/sparse_index.h"

namespace fastml::neighbors {
namespace {

// A total errs by less than these shares of the two own totals: for each column, and once.
constexpr double kErrorPerColumn = 0x1p-50, kErrorOfPowers = 0x1p-36;
constexpr double kUnderflow = 1e-200;
// The skipped lists may make up this share of the overlap that a usual row needs to pass.
constexpr double kSkippedShare = 0.99;
constexpr int64_t kQueriesPerTask = 16;
// For more neighbours than this, merging in each one as it comes would cost more than it spares.
constexpr int64_t kMaxSettledAtOnce = 64;

// Each thread has its own.
class Searcher {
 public:
  Searcher(const SparseIndex& index, ThreadPool& pool, int worker)
      : index_(index),
        rows_(index.rows()),
        norm_(index.metric().norm()),
        pool_(pool),
        worker_(worker),
        distance_(index.metric(), index.kernels()),
        overlaps_(rows_.rows()),
        states_(rows_.rows()),
        met_(rows_.rows() + 1) {}

  std::span<const Neighbor> search(SparseRow query, Goal goal, uint32_t own_row) {
    query_ = query;
    results_.reset(goal, own_row);
    coordinates_.resize(query.columns.size());
    own_total_ = index_.to_point(query, coordinates_.data());
    // Under Jaccard distance an empty query is nearest to the empty rows, which no list holds.
    const bool is_empty_set = index_.metric().kind == Distance::kJaccard && query.columns.empty();
    if (index_.has_bound() && own_total_ < kMaxOwnTotal && !is_empty_set) {
      screen();
    } else {
      for (int64_t row = 0; row < rows_.rows(); ++row) rerank(row);
    }
    results_.finish();
    return results_.nearest();
  }

  Statistics statistics;

 private:
  enum class State : uint8_t { kUnmet, kMet, kReranked };

  void screen() {
    skipped_length_ = 0;
    update_limit();
    long_lists_.clear();
    for (size_t i = 0; i < coordinates_.size(); ++i) {
      index_.is_long(query_.columns[i]) ? long_lists_.push_back(i) : read_list(i);
    }
    rerank_likeliest();
    read_needed_long_lists();
    screen_met_rows();
    screen_unmet_rows();
    for (uint32_t row : met()) states_[row] = State::kUnmet;
    n_met_ = 0;
  }

  std::span<const uint32_t> met() const { return {met_.data(), n_met_}; }

  // Adds the overlaps in the query's i-th column.
  void read_list(size_t i) {
    const double weight = index_.weight(query_.columns[i]), q = coordinates_[i];
    const SparseIndex::Postings list = index_.list(query_.columns[i]);
    if (norm_ == Norm::kL2 || norm_ == Norm::kDot) {
      add_overlaps(list, [=, twice = 2 * q * weight](double x) { return twice * (x * weight); });
    } else if (norm_ == Norm::kL1) {
      add_overlaps(
          list, [=](double x) { return (std::abs(q) + std::abs(x) - std::abs(q - x)) * weight; });
    } else {
      add_overlaps(list, [&, own = index_.term(q * weight)](double x) {
        return own + index_.term(x * weight) - index_.term((q - x) * weight);
      });
    }
  }

  void add_overlaps(SparseIndex::Postings list, auto overlap) {
    double* __restrict overlaps = overlaps_.data();
    State* __restrict states = states_.data();
    uint32_t* __restrict met = met_.data();
    size_t count = n_met_;
    for (uint32_t row : list.rows) {
      overlaps[row] += overlap(*list.coordinates++);
      met[count] = row;
      count += states[row] == State::kUnmet;
      states[row] = std::max(states[row], State::kMet);
    }
    n_met_ = count;
    statistics.rows_screened += list.rows.size();
  }

  // Skips those that spare the most postings for their weight.
  void read_needed_long_lists() {
    const auto square = [&](size_t i) {
      return index_.term(coordinates_[i] * index_.weight(query_.columns[i]));
    };
    std::ranges::sort(long_lists_, {}, [&](size_t i) {
      return square(i) / index_.list(query_.columns[i]).rows.size();
    });
    const double usual = index_.sizes(index_.smallest_first()[rows_.rows() / 2]).own_total;
    const double allowed = kSkippedShare * (own_total_ + usual - limit_) / (2 * std::sqrt(usual));
    double squares = 0;
    for (size_t i : long_lists_) {
      if (std::sqrt(squares + square(i)) < allowed) {
        squares += square(i);
        skipped_length_ = std::sqrt(squares + kUnderflow);
      } else {
        read_list(i);
      }
    }
  }

  // The total as far as the lists that were read tell it. Under kDot, twice the distance.
  double estimate(double row_total, double overlap) const {
    return (norm_ == Norm::kDot ? 0 : own_total_ + row_total) - overlap;
  }

  // By Cauchy and Schwarz, the skipped lists overlap by at most twice the product of the lengths.
  bool is_within_limit(SparseIndex::Sizes sizes, double overlap) const {
    const double total =
        estimate(sizes.own_total, overlap + 2 * skipped_length_ * sizes.long_length);
    return total <= limit_ + error(sizes.own_total);
  }

  double error(double row_total) const {
    return (kErrorPerColumn * rows_.width + kErrorOfPowers) * (own_total_ + row_total) + kUnderflow;
  }

  void update_limit() {
    const double reach = index_.metric().reach(radius_ = results_.radius());
    limit_ = norm_ == Norm::kDot          ? 2 * reach
             : norm_ == Norm::kMismatches ? reach
                                          : index_.term(reach);
  }

  void rerank_likeliest() {
    if (results_.goal().is_by_radius()) return;
    likeliest_.clear();
    const size_t wanted = results_.wanted();
    double worst = INFINITY;
    for (uint32_t row : met()) {
      if (!(estimate(index_.least_total(), overlaps_[row]) < worst)) continue;
      const double total = estimate(index_.sizes(row).own_total, overlaps_[row]);
      if (!(total < worst)) continue;
      likeliest_.push_back({total, row});
      if (likeliest_.size() == 2 * wanted) worst = keep_likeliest(wanted);
    }
    if (likeliest_.size() > wanted) keep_likeliest(wanted);
    for (const Neighbor& each : likeliest_) {
      states_[each.row] = State::kReranked;
      rerank(each.row);
    }
    results_.settle();
    update_limit();
  }

  // Returns the worst total that is kept.
  double keep_likeliest(size_t count) {
    std::nth_element(likeliest_.begin(), likeliest_.begin() + count - 1, likeliest_.end());
    likeliest_.resize(count);
    return likeliest_.back().distance;
  }

  // Also clears their overlaps.
  void screen_met_rows() {
    double* __restrict overlaps = overlaps_.data();
    const uint8_t* steps = index_.long_steps().data();
    const double step = 2 * skipped_length_ * index_.long_step();
    // A larger row's total rises by more than its error does. An inner product's does not.
    const auto least_overlap = [&] {
      const double least = index_.least_total();
      return norm_ == Norm::kDot ? -INFINITY : estimate(least, 0) - limit_ - error(least);
    };
    double needed = least_overlap();
    for (uint32_t row : met()) {
      const double overlap = std::exchange(overlaps[row], 0);
      if (overlap + step * steps[row] < needed) [[likely]]
        continue;
      if (states_[row] != State::kMet || !is_within_limit(index_.sizes(row), overlap)) continue;
      rerank(row);
      needed = least_overlap();
    }
  }

  // A row that is in none of the lists read may still be near, above all if it is small.
  void screen_unmet_rows() {
    const bool all_tie =
        skipped_length_ == 0 && (norm_ == Norm::kDot || index_.metric().is_on_sphere());
    int64_t wanted = all_tie ? results_.wanted() : INT64_MAX;
    for (uint32_t row : index_.smallest_first()) {
      const double own_total = index_.sizes(row).own_total, length = std::sqrt(own_total);
      // From the skipped length on, a larger row can only be farther.
      if (wanted == 0 || (length >= skipped_length_ && !is_within_limit({own_total, length}, 0)))
        return;
      if (states_[row] != State::kUnmet || !is_within_limit(index_.sizes(row), 0)) continue;
      rerank(row);
      --wanted;
    }
  }

  void rerank(uint32_t row) {
    if (++statistics.exact_distances % 4096 == 0) pool_.checkpoint(worker_);
    results_.offer({distance_(query_, rows_.row(row)), row});
    if (results_.goal().k <= kMaxSettledAtOnce) results_.settle();
    if (results_.radius() < radius_) update_limit();
  }

  const SparseIndex& index_;
  const SparseView rows_;
  const Norm norm_;
  ThreadPool& pool_;
  int worker_;
  PairDistance distance_;
  const RowOrder no_copies_;
  ResultSet results_{no_copies_};

  // By row. They are zeros between queries.
  std::vector<double> overlaps_;
  std::vector<State> states_;
  Buffer<uint32_t> met_;  // the rows in the lists read so far
  size_t n_met_ = 0;

  SparseRow query_;
  std::vector<double> coordinates_;
  std::vector<size_t> long_lists_;  // by their places in the query
  std::vector<Neighbor> likeliest_;
  double own_total_ = 0, skipped_length_ = 0;
  double radius_ = INFINITY, limit_ = INFINITY;  // the total that this radius reaches
};

}  // namespace

Statistics search(const SparseIndex& index, const std::optional<SparseView>& queries, Goal goal,
                  const ResultSink& sink, ThreadPool& pool) {
  const SparseView rows = index.rows(), asked = queries.value_or(rows);
  if (asked.width != rows.width)
    throw std::invalid_argument("the queries and the index differ in width");
  goal.check(rows.rows() - !queries);
  const int64_t tasks = divide_up(asked.rows(), kQueriesPerTask);
  std::vector<std::unique_ptr<Searcher>> searchers(
      pool.workers_for(asked.rows() * (5000.0 + rows.rows())));
  pool.run(tasks, searchers.size(), [&](int64_t task, int worker) {
    if (!searchers[worker]) searchers[worker] = std::make_unique<Searcher>(index, pool, worker);
    const int64_t first = task * kQueriesPerTask;
    for (int64_t i = first; i < std::min(first + kQueriesPerTask, asked.rows()); ++i) {
      sink(i, searchers[worker]->search(asked.row(i), goal.of_query(i),
                                        queries ? RowOrder::kNone : i));
      pool.checkpoint(worker);
    }
  });
  Statistics statistics;
  for (const std::unique_ptr<Searcher>& searcher : searchers) {
    if (!searcher) continue;
    statistics.rows_screened += searcher->statistics.rows_screened;
    statistics.exact_distances += searcher->statistics.exact_distances;
  }
  return statistics;
}

}  // namespace fastml::neighbors
