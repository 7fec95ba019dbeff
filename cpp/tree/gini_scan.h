// A shortcut for the commonest search: Gini on a few classes without weights.
//
// With s cases of a class among the first i of n, and S in all, that class adds
// d^2 / (n i (n - i)) to a cut's gain, where d = s n - i S. Within a block of cases d cannot stray
// far from its values at the ends, so most blocks are dismissed by their counts alone.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "tree/node.h"

namespace fastml::tree {

struct Cut {
  int64_t after = -1;  // the last step on the left
  double score = -INFINITY;
};

// A block's counts are the bytes of one word.
inline constexpr int kMaxQuickClasses = 8;

template <int kClasses>
class GiniScan {
 public:
  // Of two classes, one mirrors the other.
  static constexpr int kFirst = kClasses == 2, kCounted = kClasses - kFirst;
  using Deviations = std::array<double, kCounted>;

  GiniScan(const Node& node, std::span<const Entry> entries, int64_t least)
      : entries_(entries),
        classes_(node.labels().classes),
        count_(entries.size()),
        least_(least),
        n_(count_),
        tolerance_(node.tie_tolerance) {
    for (double total : node.class_weights) unsplit_ += total * total / n_;
    std::copy_n(node.class_weights.begin() + kFirst, kCounted, totals_.begin());
  }

  // The best score, and the first cut within the tolerance of it that leaves `least` cases a side.
  Cut best_cut(Scratch<double>& room) const {
    const int64_t blocks = divide_up(count_, kBlock);
    double* memory = room.for_at_least((blocks + 1) * kCounted + 2 * count_);
    auto* at_block = reinterpret_cast<Deviations*>(memory);
    double* kept = memory + (blocks + 1) * kCounted;  // pairs of a cut and its gain
    double best = best_between_blocks(at_block);

    Deviations strays;
    for (int c = 0; c < kCounted; ++c) strays[c] = kBlock * totals_[c] * (n_ - totals_[c]) / n_;
    // What a case of each class adds.
    std::array<Deviations, kClasses> steps;
    for (int of = 0; of < kClasses; ++of) {
      for (int c = 0; c < kCounted; ++c) steps[of][c] = (of == c + kFirst) * n_ - totals_[c];
    }

    int64_t n_kept = 0;
    for (int64_t block = 0; block < blocks; ++block) {
      const int64_t begin = block * kBlock, end = std::min(begin + kBlock, count_ - 1);
      Deviations d = at_block[block], reach;
      for (int c = 0; c < kCounted; ++c) {
        reach[c] = strays[c] + std::max(std::abs(d[c]), std::abs(at_block[block + 1][c]));
      }
      const double narrowest = std::min(divisor(begin + 1), divisor(end));
      if (squares(reach) < (best - 2 * tolerance_) * narrowest) continue;
      for (int64_t left = begin + 1; left <= end; ++left) {
        const Deviations& step = steps[classes_[entries_[left - 1].index]];
        for (int c = 0; c < kCounted; ++c) d[c] += step[c];
        if (squares(d) < (best - 2 * tolerance_) * divisor(left) || !is_cut(left)) continue;
        kept[n_kept++] = left - 1;
        best = std::max(best, kept[n_kept++] = squares(d) / divisor(left));
      }
    }
    for (int64_t i = 0; i < n_kept; i += 2) {
      if (kept[i + 1] >= best - tolerance_) return {static_cast<int64_t>(kept[i]), unsplit_ + best};
    }
    return {};
  }

 private:
  static constexpr int64_t kBlock = 16;

  // Writes the deviations before each block, and after the last.
  double best_between_blocks(Deviations* at_block) const {
    std::array<int64_t, kCounted> sums = {};
    double best = 0;
    *at_block++ = {};
    for (int64_t left = kBlock; left < count_; left += kBlock) {
      uint64_t counts = 0;
      for (const Entry& entry : entries_.subspan(left - kBlock).template first<kBlock>()) {
        counts += kFirst ? classes_[entry.index] : uint64_t{1} << 8 * classes_[entry.index];
      }
      Deviations d;
      for (int c = 0; c < kCounted; ++c) {
        d[c] = (sums[c] += uint8_t(counts >> 8 * c)) * n_ - left * totals_[c];
      }
      *at_block++ = d;
      if (is_cut(left)) best = std::max(best, squares(d) / divisor(left));
    }
    *at_block = {};
    return best;
  }

  bool is_cut(int64_t left) const {
    return left >= least_ && count_ - left >= least_ &&
           entries_[left - 1].rank != entries_[left].rank;
  }
  double divisor(double left) const { return n_ * left * (n_ - left) / (1 + kFirst); }
  static double squares(const Deviations& d) {
    double sum = d[0] * d[0];
    for (int c = 1; c < kCounted; ++c) sum += d[c] * d[c];
    return sum;
  }

  const std::span<const Entry> entries_;
  const int32_t* const classes_;
  const int64_t count_, least_;
  const double n_, tolerance_;
  Deviations totals_;
  double unsplit_ = 0;
};

// `entries` are all of the node's cases.
template <int kClasses = 2>
Cut best_gini_cut(const Node& node, std::span<const Entry> entries, int64_t least,
                  Scratch<double>& room) {
  if constexpr (kClasses < kMaxQuickClasses) {
    if (node.classes.size() > kClasses)
      return best_gini_cut<kClasses + 1>(node, entries, least, room);
  }
  return GiniScan<kClasses>(node, entries, least).best_cut(room);
}

}  // namespace fastml::tree
