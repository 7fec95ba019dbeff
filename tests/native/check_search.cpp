// Every tier's neighbours must be those of a plain scan.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <random>

#include "checks.h"
#include "neighbors/search.h"

namespace {

using namespace fastml;
using namespace fastml::neighbors;

constexpr int64_t kRows = 1500, kQueries = 23, kK = 7;

std::mt19937 generator;

double uniform() { return generator() / 0x1p32; }
double bell() { return (generator() % 1000 + generator() % 1000) / 1e3; }

using Kind = double (*)(int64_t row, int64_t column);
constexpr Kind kKinds[] = {
    [](int64_t, int64_t) { return bell(); },
    [](int64_t, int64_t) { return 1 / (uniform() + 1e-6); },
    [](int64_t row, int64_t) { return uniform() + row % 3 * 1e6; },
    [](int64_t, int64_t column) { return uniform() * (column ? 1 : 1e4); },
    [](int64_t row, int64_t column) { return row * (column + 1) % 11 * 0.3; },
    [](int64_t, int64_t) { return generator() % 2 * 1.0; },
    [](int64_t, int64_t) { return generator() % 2 * 255.0; },
    [](int64_t row, int64_t) { return generator() % 256 + (row % 5 || row < kRows ? 0 : 0.4); },
};

std::vector<Neighbor> scan(const MatrixView& rows, const MatrixView& queries,
                           const Metric& metric) {
  const Kernels& plain = kernels_for(Tier::kBaseline);
  Point query(metric, plain);
  std::vector<double> row(rows.columns);
  std::vector<Neighbor> nearest, all(rows.rows);
  const auto distance = plain.distances_to_doubles[static_cast<int>(metric.kind)];
  for (int64_t q = 0; q < queries.rows; ++q) {
    query.read(queries, q);
    for (int64_t i = 0; i < rows.rows; ++i) {
      plain.read_row(rows, i, row.data());
      const void* values = row.data();
      distance(metric, query.values(), &values, 1, &all[i].distance);
      all[i].row = i;
    }
    std::partial_sort(all.begin(), all.begin() + kK, all.end());
    nearest.insert(nearest.end(), all.begin(), all.begin() + kK);
  }
  return nearest;
}

struct Trial {
  Kind kind;
  int64_t columns;
  Distance distance = Distance::kEuclidean;
  int64_t rows = kRows;
  bool projects = false;
};

template <class T>
bool check(const Trial& trial, uint64_t& digest) {
  const int64_t columns = trial.columns;
  std::vector<T> data((trial.rows + kQueries) * columns);
  for (size_t i = 0; i < data.size(); ++i) data[i] = trial.kind(i / columns, i % columns);
  const MatrixView rows = MatrixView::packed(data.data(), trial.rows, columns);
  const MatrixView queries = MatrixView::packed(&data[trial.rows * columns], kQueries, columns);
  Metric metric = {trial.distance, columns, 3};
  if (trial.distance == Distance::kGower) {
    metric.weights.assign(columns, 0.5);
    metric.caps.assign(columns, 1);
  }

  const std::vector<Neighbor> expected = scan(rows, queries, metric);
  for (Neighbor neighbor : expected) {
    // The C library's pow may differ between CPUs in its last bit.
    if (trial.distance == Distance::kMinkowski) break;
    digest = (digest * 31 + std::bit_cast<uint64_t>(neighbor.distance)) * 31 + neighbor.row;
  }
  for (Tier tier : supported_tiers()) {
    for (Algorithm algorithm : {Algorithm::kBrute, Algorithm::kTree}) {
      if (algorithm == Algorithm::kTree && (columns > 64 || trial.projects)) continue;
      ThreadPool pool(2);
      const Index index(rows, metric, algorithm, {}, kernels_for(tier), pool);
      std::atomic<int64_t> right = 0;
      const ResultSink compare = [&](int64_t query, std::span<const Neighbor> found) {
        const auto is_same = [](Neighbor a, Neighbor b) {
          return a.distance == b.distance && a.row == b.row;
        };
        right += std::ranges::equal(found, std::span(expected).subspan(query * kK, kK), is_same);
      };
      std::optional<StrategyKind> forced;
      if (trial.projects) forced = StrategyKind::kProjection;
      if (algorithm == Algorithm::kTree && columns == 3) forced = StrategyKind::kPackets;
      const Statistics statistics = search(index, {queries, {kK}, {}, forced}, compare, pool);
      const int64_t projected = statistics.queries[static_cast<int>(StrategyKind::kProjection)];
      if (right != kQueries || (trial.projects && projected == 0)) {
        std::printf("%s is wrong on %d columns, metric %d\n", name_of(tier).data(),
                    static_cast<int>(columns), static_cast<int>(trial.distance));
        return false;
      }
    }
  }
  return true;
}

}  // namespace

bool check_search(uint64_t& digest) {
  for (Kind kind : kKinds) {
    for (int64_t columns : {1, 3, 6, 64, 131}) {
      if (!check<float>({kind, columns}, digest) || !check<double>({kind, columns}, digest))
        return false;
    }
    for (int m = 1; m < kDistances; ++m) {
      const Distance distance = static_cast<Distance>(m);
      if (distance == Distance::kHaversine) continue;
      if (!check<float>({kind, 5, distance, 400}, digest) ||
          !check<float>({kind, 270, distance, 300}, digest))
        return false;
    }
  }
  const Kind few_axes = [](int64_t, int64_t column) { return bell() / (column + 1); };
  if (!check<float>({kKinds[5], 1030}, digest) || !check<float>({kKinds[0], 1030}, digest) ||
      !check<float>({few_axes, 200, Distance::kEuclidean, 30'000, true}, digest))
    return false;
  return true;
}
