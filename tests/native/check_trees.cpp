// Every tier must grow the baseline's trees.
#include <cmath>
#include <cstdio>
#include <random>

#include "checks.h"
#include "tree/data/ranked_columns.h"
#include "tree/grow/grower.h"
#include "tree/kernels/kernels.h"

namespace {

using namespace fastml;
using namespace fastml::tree;

constexpr int64_t kRows = 2501, kColumns = 6;
constexpr uint32_t kValues[kColumns] = {1 << 20, 900, 200, 2, 7, 300};
constexpr int32_t kCategories[kColumns] = {0, 0, 0, 0, 7, 300};
constexpr bool kIsOrdered[kColumns] = {};

struct Table {
  // Without classes, the targets are numbers.
  Table(int32_t n_classes, bool is_weighted) {
    std::mt19937 generator;
    for (int64_t row = 0; row < kRows; ++row) {
      double signal = generator() % 100 / 100.0;
      for (int64_t j = 0; j < kColumns; ++j) {
        const uint32_t value = generator() % kValues[j];
        signal += double(value) / kValues[j];
        cells.push_back(j % 3 == 1 && generator() % 10 == 0 ? NAN : value);
      }
      n_classes ? labels.push_back(int(signal * n_classes / 2) % n_classes)
                : targets.push_back(signal);
      if (is_weighted) weights.push_back(generator() % 7 / 3.0);
    }
  }

  std::vector<float> cells;
  std::vector<int32_t> labels;
  std::vector<double> targets, weights;
};

uint64_t digest_of(const FlatTree& tree) {
  uint64_t digest = 0;
  for (const auto* numbers : {&tree.count, &tree.column, &tree.missing_branch, &tree.listed}) {
    for (int32_t number : *numbers) digest = digest * 31 + number;
  }
  return digest;
}

bool check(int32_t n_classes, bool is_weighted, Options options, uint64_t& digest) {
  const Table table(n_classes, is_weighted);
  ThreadPool pool(2);
  const int64_t max_bins = options.max_features == kNoLimit ? kNoLimit : 256;
  const RankedColumns data(MatrixView::packed(table.cells.data(), kRows, kColumns),
                           {kCategories, kIsOrdered, max_bins}, pool);
  const auto grown_by = [&](Tier tier) {
    return digest_of(grow({data, kernels_for(tier), table.labels, table.targets, 1, n_classes,
                           table.weights, options},
                          pool));
  };
  const uint64_t expected = grown_by(Tier::kBaseline);
  digest = digest * 31 + expected;
  for (Tier tier : supported_tiers()) {
    if (grown_by(tier) == expected) continue;
    std::printf("%s grows another tree of %d classes, criterion %d\n", name_of(tier).data(),
                n_classes, static_cast<int>(options.criterion));
    return false;
  }
  return true;
}

}  // namespace

bool check_trees(uint64_t& digest) {
  constexpr std::pair<int32_t, Criterion> kTasks[] = {
      {2, Criterion::kGini},    {3, Criterion::kGini},    {7, Criterion::kGini},
      {13, Criterion::kGini},   {20, Criterion::kGini},   {2, Criterion::kEntropy},
      {5, Criterion::kEntropy}, {0, Criterion::kPoisson}, {0, Criterion::kSquaredError},
  };
  for (const auto& [n_classes, criterion] : kTasks) {
    for (bool is_weighted : {false, true}) {
      if (!check(n_classes, is_weighted, {.criterion = criterion, .monotonic = {}}, digest) ||
          !check(
              n_classes, is_weighted,
              {.criterion = criterion, .max_features = 2, .min_samples_leaf = 3, .monotonic = {}},
              digest))
        return false;
    }
  }
  return true;
}
