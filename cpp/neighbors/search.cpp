#include "neighbors/search.h"

#include <algorithm>
#include <memory>

#include "neighbors/pass.h"

namespace fastml {
namespace {

// A block of queries shares one read of the rows. Rows that stay in the cache need little sharing.
constexpr int64_t kLongBlock = 240, kShortBlock = 60;
constexpr int64_t kCachedBytes = 512 << 10, kBlockBytes = 32 << 20;

// With fewer queries a thread than this, reading the rows is the cost, and threads share the rows.
constexpr int64_t kFewQueries = 12;

// A task is one block of queries against one part of the rows.
struct Plan {
  Plan(const Index& index, int64_t queries, int64_t k, const Team& team) {
    const int64_t slots = index.order().searched_slots(), columns = index.columns();
    const double cycles_to_read = 0.1 * slots * (columns + 4);
    const double cycles_a_query = 0.2 * cycles_to_read + (5 * k + 5) * (columns + 100.0);
    workers = team.workers_for(cycles_to_read + queries * cycles_a_query);

    const bool shares_rows = queries < kFewQueries * workers && slots > 1000 * k;
    part_length = round_up(divide_up(slots, shares_rows ? workers : 1), index.kernels().tile_rows);
    parts = divide_up(slots, part_length);

    const int64_t longest =
        std::clamp<int64_t>(kBlockBytes / (16 * columns + 64 * k), 1,
                            index.bytes() > kCachedBytes ? kLongBlock : kShortBlock);
    // Blocks of one length, as many for each thread.
    blocks = round_up(divide_up(queries, longest), shares_rows ? 1 : workers);
    block_length = divide_up(queries, blocks);
    blocks = divide_up(queries, block_length);
  }

  int workers;
  int64_t parts, part_length, blocks, block_length;
};

void write(std::span<const Neighbor> nearest, int64_t query, const Results& results) {
  for (int64_t i = 0; i < results.k; ++i) {
    results.distances[query * results.k + i] = nearest[i].distance;
    results.rows[query * results.k + i] = nearest[i].row;
  }
}

// `add_query(pass, i)` puts the i-th query in a pass.
template <class AddQuery>
void search_each(const Index& index, int64_t queries, const Results& results, Team& team,
                 AddQuery add_query) {
  if (queries == 0) return;
  const int64_t k = results.k;
  const Plan plan(index, queries, k, team);
  std::vector<std::unique_ptr<Pass>> passes(plan.workers);
  std::vector<Neighbor> by_part(plan.parts > 1 ? queries * plan.parts * k : 0,
                                {INFINITY, INT64_MAX});

  team.run(plan.blocks * plan.parts, plan.workers, [&](int64_t task, int worker) {
    const int64_t part = task % plan.parts, first = task / plan.parts * plan.block_length;
    const int64_t count = std::min(plan.block_length, queries - first);
    if (!passes[worker]) passes[worker] = std::make_unique<Pass>(index, k, plan.block_length);
    Pass& pass = *passes[worker];
    pass.clear();
    for (int64_t i = 0; i < count; ++i) add_query(pass, first + i);
    const int64_t begin = part * plan.part_length;
    pass.run(begin, std::min(begin + plan.part_length, index.order().searched_slots()), team,
             worker);
    for (int64_t i = 0; i < count; ++i) {
      const std::span<const Neighbor> nearest = pass.nearest(i);
      if (plan.parts == 1) {
        write(nearest, first + i, results);
      } else {
        std::copy(nearest.begin(), nearest.end(), &by_part[((first + i) * plan.parts + part) * k]);
      }
    }
  });

  for (int64_t query = 0; plan.parts > 1 && query < queries; ++query) {
    const auto found = std::span(by_part).subspan(query * plan.parts * k, plan.parts * k);
    std::partial_sort(found.begin(), found.begin() + k, found.end());
    write(found, query, results);
  }
}

void check_k(int64_t k, int64_t available) {
  if (k < 1 || k > available)
    throw std::invalid_argument("k is not between 1 and the rows to find");
}

}  // namespace

void search(const Index& index, const MatrixView& queries, const Results& results, Team& team) {
  check_k(results.k, index.order().searched_rows());
  if (queries.columns != index.columns()) {
    throw std::invalid_argument("the queries and the index differ in width");
  }
  search_each(index, queries.rows, results, team,
              [&](Pass& pass, int64_t i) { pass.add_query(queries, i); });
}

void search_fitted_rows(const Index& index, const Results& results, Team& team) {
  check_k(results.k, index.order().searched_rows() - 1);
  const std::vector<uint32_t> slots = index.order().slot_of_each_row();
  search_each(index, index.rows(), results, team,
              [&](Pass& pass, int64_t i) { pass.add_fitted_row(slots[i], i); });
}

}  // namespace fastml
