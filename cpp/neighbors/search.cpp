#include "neighbors/search.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "neighbors/plan.h"

namespace fastml {
namespace {

// Packing float tiles costs about as much as this many queries' exact distances.
constexpr size_t kFewestFloatQueries = 3;

// Puts the query of that number in a pass.
using AddQuery = std::function<void(Pass& pass, int64_t query)>;
using QueryList = std::vector<int64_t>;

// Every query first tries the cheapest method. Those that it fails are gathered from all blocks,
// and share another round.
class Rounds {
 public:
  Rounds(const Index& index, const Results& results, Team& team, const AddQuery& add_query)
      : index_(index), results_(results), team_(team), add_query_(add_query) {}

  void search(int64_t count) {
    QueryList queries(count);
    std::iota(queries.begin(), queries.end(), 0);
    if (index_.order().searched_slots() > results_.k + 8) {
      if (!index_.codes().empty()) queries = try_screen(Screen::kCodes, queries);
      if (queries.size() >= kFewestFloatQueries) queries = try_screen(Screen::kFloats, queries);
    }
    run({Screen::kNone, false}, queries);
  }

 private:
  // Returns the queries that need a finer screen.
  QueryList try_screen(Screen screen, QueryList queries) {
    QueryList unserved;
    for (bool guesses : {true, false}) {
      const std::vector<Outcome> outcomes = run({screen, guesses}, queries);
      QueryList again;
      for (size_t i = 0; i < queries.size(); ++i) {
        if (outcomes[i] == Outcome::kGuessTooTight) again.push_back(queries[i]);
        if (outcomes[i] == Outcome::kScreenTooCoarse) unserved.push_back(queries[i]);
      }
      queries = std::move(again);
    }
    return unserved;
  }

  std::vector<Outcome> run(Method method, const QueryList& queries) {
    if (queries.empty()) return {};
    const int64_t k = results_.k, count = queries.size(), slots = index_.order().searched_slots();
    const Plan plan(index_, count, k, method.screen, team_);
    std::vector<std::unique_ptr<Pass>> passes(plan.workers);
    // By query, then by part.
    std::vector<Outcome> outcomes(count * plan.parts);
    std::vector<Neighbor> found(plan.parts > 1 ? outcomes.size() * k : 0, {INFINITY, INT64_MAX});

    team_.run(plan.blocks * plan.parts, plan.workers, [&](int64_t task, int worker) {
      const int64_t part = task % plan.parts, first = task / plan.parts * plan.block_length;
      const int64_t last = std::min(first + plan.block_length, count);
      auto& pass = passes[worker];
      if (!pass) pass = std::make_unique<Pass>(index_, k, method, plan.block_length);
      pass->clear();
      for (int64_t i = first; i < last; ++i) add_query_(*pass, queries[i]);
      const int64_t begin = part * plan.part_length;
      pass->run(begin, std::min(begin + plan.part_length, slots), count, team_, worker);
      for (int64_t i = first; i < last; ++i) {
        const std::span<const Neighbor> nearest = pass->nearest(i - first);
        outcomes[i * plan.parts + part] = pass->outcome(i - first);
        if (plan.parts == 1) {
          write(nearest, queries[i]);
        } else {
          std::copy(nearest.begin(), nearest.end(), &found[(i * plan.parts + part) * k]);
        }
      }
    });

    for (int64_t i = 0; plan.parts > 1 && i < count; ++i) {
      const auto of_parts = outcomes.begin() + i * plan.parts;
      outcomes[i] = *std::max_element(of_parts, of_parts + plan.parts);
      const auto nearest = std::span(found).subspan(i * plan.parts * k, plan.parts * k);
      std::partial_sort(nearest.begin(), nearest.begin() + k, nearest.end());
      write(nearest.first(k), queries[i]);
    }
    outcomes.resize(count);
    return outcomes;
  }

  // A later round overwrites what a failed attempt wrote.
  void write(std::span<const Neighbor> nearest, int64_t query) const {
    for (size_t i = 0; i < nearest.size(); ++i) {
      results_.distances[query * results_.k + i] = nearest[i].distance;
      results_.rows[query * results_.k + i] = nearest[i].row;
    }
  }

  const Index& index_;
  const Results& results_;
  Team& team_;
  const AddQuery& add_query_;
};

void check_k(int64_t k, int64_t available) {
  if (k < 1 || k > available) throw std::invalid_argument("k must be from 1 to the rows to find");
}

}  // namespace

void search(const Index& index, const MatrixView& queries, const Results& results, Team& team) {
  check_k(results.k, index.order().searched_rows());
  if (queries.columns != index.columns()) {
    throw std::invalid_argument("the queries and the index differ in width");
  }
  const AddQuery add_query = [&](Pass& pass, int64_t i) { pass.add_query(queries, i); };
  Rounds(index, results, team, add_query).search(queries.rows);
}

void search_fitted_rows(const Index& index, const Results& results, Team& team) {
  check_k(results.k, index.order().searched_rows() - 1);
  const std::vector<uint32_t> slots = index.order().slot_of_each_row();
  const AddQuery add_query = [&](Pass& pass, int64_t i) { pass.add_fitted_row(slots[i], i); };
  Rounds(index, results, team, add_query).search(index.rows());
}

}  // namespace fastml
