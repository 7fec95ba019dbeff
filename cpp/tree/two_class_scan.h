// A shortcut for the commonest search: Gini on two classes without weights.
//
// With s cases of the second class among the first i of n, and S in all, a cut's gain is
// 2 d^2 / (n i (n - i)), where d = s n - i S. Within a block of cases d cannot stray far from its
// values at the ends, so most blocks are dismissed by their sum alone.
#pragma once

#include <algorithm>
#include <span>

#include "tree/node.h"

namespace fastml::tree {

struct Cut {
  int64_t after = -1;  // the last step on the left
  double score = -INFINITY;
};

// The best score, and the first cut within `tolerance` of it that leaves `least` cases a side.
inline Cut best_two_class_cut(std::span<const Entry> entries, const int32_t* classes, int64_t least,
                              double tolerance, Room<double>& room) {
  constexpr int64_t kBlock = 16;
  const int64_t count = entries.size(), blocks = divide_up(count, kBlock);
  double* sums = room.for_at_least(blocks + 1 + 2 * count);
  double* kept = sums + blocks + 1;  // pairs of a cut and its gain
  int64_t sum = 0, i = 0;
  for (int64_t block = 0; block < blocks; ++block) {
    sums[block] = sum;
    if (i + kBlock <= count) {
      for (int j = 0; j < kBlock; ++j) sum += classes[entries[i++].index];
    } else {
      while (i < count) sum += classes[entries[i++].index];
    }
  }
  const double n = count, total = sums[blocks] = sum;
  const auto is_cut = [&](int64_t left) {
    return left >= least && count - left >= least && entries[left - 1].rank != entries[left].rank;
  };
  const auto deviation = [&](double left, double second) { return second * n - left * total; };
  const auto divisor = [&](double left) { return n * left * (n - left) / 2; };

  double best = 0;
  for (int64_t block = 1; block < blocks; ++block) {
    const double left = block * kBlock, d = deviation(left, sums[block]);
    if (is_cut(block * kBlock)) best = std::max(best, d * d / divisor(left));
  }
  const double stray = kBlock * total * (n - total) / n;
  int64_t n_kept = 0;
  for (int64_t block = 0; block < blocks; ++block) {
    const int64_t begin = block * kBlock, end = std::min(begin + kBlock, count);
    const double reach = stray + std::max(std::abs(deviation(begin, sums[block])),
                                          std::abs(deviation(end, sums[block + 1])));
    const double narrowest = std::min(divisor(begin + 1), divisor(std::min(end, count - 1)));
    if (reach * reach < (best - 2 * tolerance) * narrowest) continue;
    int64_t second = sums[block];
    for (int64_t left = begin + 1; left <= end; ++left) {
      second += classes[entries[left - 1].index];
      const double d = deviation(left, second);
      if (d * d < (best - 2 * tolerance) * divisor(left) || !is_cut(left)) continue;
      kept[n_kept++] = left - 1;
      best = std::max(best, kept[n_kept++] = d * d / divisor(left));
    }
  }
  const double unsplit = (total * total + (n - total) * (n - total)) / n;
  for (i = 0; i < n_kept; i += 2) {
    if (kept[i + 1] >= best - tolerance) return {static_cast<int64_t>(kept[i]), unsplit + best};
  }
  return {};
}

}  // namespace fastml::tree
