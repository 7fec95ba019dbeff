// The search: what a caller asks of an Index, and what it gets back.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "core/thread_pool.h"
#include "neighbors/index.h"
#include "neighbors/search/neighbor.h"

namespace fastml::neighbors {

// What is wanted for each query: its k nearest rows, or every row within a radius.
struct Goal {
  static constexpr int64_t kEveryRow = int64_t{1} << 40;

  bool is_by_radius() const { return k == kEveryRow; }
  // A guess at the number of results, for weighing costs.
  int64_t usual_count() const { return is_by_radius() ? 50 : k; }
  // Throws std::invalid_argument unless so many rows can meet it.
  void check(int64_t rows) const {
    if (!is_by_radius() && (k < 1 || k > rows))
      throw std::invalid_argument("k must be from 1 to the rows to find");
  }
  Goal of_query(int64_t query) const { return {k, radii ? radii[query] : radius}; }

  int64_t k = kEveryRow;
  double radius = INFINITY;
  const double* radii = nullptr;  // if not null, one for each query, in place of `radius`
};

// Candidates from another library's search over export_rows(), to be reranked.
struct Proposals {
  const int64_t* slots;  // `count` for each query; a negative one is no candidate
  int64_t count;
  // For each query, a float32 total that every other slot reaches. The query is searched in full
  // unless that proves its result; without floors, only if it has too few candidates.
  const double* floors;
};

// In the order in which they are tried. See search/strategy.h.
enum class StrategyKind {
  kProposals,
  kPackets,
  kTree,
  kEarlyStop,
  kProjection,
  kSecondLook,
  kCodes,
  kFloats,
  kExhaustive
};
inline constexpr int kStrategyKinds = 9;

struct Request {
  // With none, each fitted row is a query, and does not find itself.
  std::optional<MatrixView> queries;
  Goal goal;
  std::optional<Proposals> proposals = {};
  // For tests and benchmarks: the only strategy to try before the exhaustive one, whatever it
  // costs.
  std::optional<StrategyKind> forced = {};
  // If not null, a distance for each query. Any k rows that are nearer than that may stand in for
  // the k nearest.
  const double* near_enough = nullptr;
};

struct Statistics {
  std::array<int64_t, kStrategyKinds> queries = {};  // by the strategy that finished them
  int64_t rows_screened = 0, hits_reranked = 0;
  int64_t exact_distances = 0;  // of the hits that no second look dismissed
};

// Takes one query's results, nearest first and ties in row order. Any thread may call it.
using ResultSink = std::function<void(int64_t query, std::span<const Neighbor> nearest)>;

// Throws BadValue.
Statistics search(const Index& index, const Request& request, const ResultSink& sink,
                  ThreadPool& pool);

}  // namespace fastml::neighbors
