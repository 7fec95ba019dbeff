// Checks the search without Python, so that it can be cross-compiled and run in an emulator.
// Every tier of this CPU must equal a plain scan, and the digest of all results must be the one
// that every other CPU prints.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <random>

#include "neighbors/search.h"
#include "neighbors/top_k.h"

namespace {

using namespace fastml;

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

template <class T>
MatrixView view(const T* data, int64_t rows, int64_t columns) {
  const Element element = sizeof(T) == 4 ? Element::kFloat32 : Element::kFloat64;
  return MatrixView::packed(reinterpret_cast<const std::byte*>(data), element, rows, columns);
}

std::vector<Neighbor> scan(const MatrixView& rows, const MatrixView& queries) {
  const Kernels& plain = kernels_for(Tier::kBaseline);
  std::vector<double> query(rows.columns), row(rows.columns);
  std::vector<Neighbor> nearest, all(rows.rows);
  for (int64_t q = 0; q < queries.rows; ++q) {
    plain.read_row(queries, q, query.data());
    for (int64_t i = 0; i < rows.rows; ++i) {
      plain.read_row(rows, i, row.data());
      all[i] = {plain.distance_to_doubles(query.data(), row.data(), nullptr, rows.columns), i};
    }
    std::partial_sort(all.begin(), all.begin() + kK, all.end());
    nearest.insert(nearest.end(), all.begin(), all.begin() + kK);
  }
  return nearest;
}

template <class T>
bool check(Kind kind, int64_t columns, uint64_t& digest) {
  std::vector<T> data((kRows + kQueries) * columns);
  for (size_t i = 0; i < data.size(); ++i) data[i] = kind(i / columns, i % columns);
  const MatrixView rows = view(data.data(), kRows, columns);
  const MatrixView queries = view(&data[kRows * columns], kQueries, columns);

  const std::vector<Neighbor> expected = scan(rows, queries);
  for (Neighbor neighbor : expected) {
    digest = (digest * 31 + std::bit_cast<uint64_t>(neighbor.distance)) * 31 + neighbor.row;
  }
  for (Tier tier : supported_tiers()) {
    Team team(2);
    std::vector<double> distances(expected.size());
    std::vector<int64_t> found(expected.size());
    search(Index(rows, {}, {}, kernels_for(tier), team), queries,
           {kK, distances.data(), found.data()}, team);
    for (size_t i = 0; i < expected.size(); ++i) {
      if (distances[i] != expected[i].distance || found[i] != expected[i].row) {
        std::printf("%s is wrong on %d columns\n", name_of(tier).data(), static_cast<int>(columns));
        return false;
      }
    }
  }
  return true;
}

}  // namespace

int main() {
  uint64_t digest = 0;
  for (Kind kind : kKinds) {
    for (int64_t columns : {1, 6, 64, 131}) {
      if (!check<float>(kind, columns, digest) || !check<double>(kind, columns, digest)) return 1;
    }
  }
  if (!check<float>(kKinds[5], 1030, digest)) return 1;
  std::printf("%s %016llx\n", name_of(supported_tiers().back()).data(),
              static_cast<unsigned long long>(digest));
}
