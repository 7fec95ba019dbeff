// The quick search for a column's best cut. ScanNode's bound takes no division and no logarithm,
// and dismisses most cuts. In an order, it also dismisses whole blocks of samples: within a block,
// the deviations from the means cannot stray far from their values at its ends.
//
// For entropy and Poisson's loss the bound is Pearson's chi-squared, which log x <= x - 1 gives.
#pragma once

#include "tree/kernels/readers.h"

namespace fastml::tree::FASTML_TIER {

// Entropy's gain with the sums `left` on one side, and all but `through` on the other. If those
// differ, no cut between them gains more, since no sample lowers the loss of a side that it joins.
inline double entropy_gain(const ScanNode& node, const double* left, const double* through) {
  const XLogX& xlogx = *node.xlogx;
  double value = 0, left_weight = 0, right_weight = 0;
  for (int c = 0; c < node.labels.n_sums; ++c) {
    const double right = std::max(node.totals[c] - through[c], 0.0);
    value += xlogx(left[c]) + xlogx(right);
    left_weight += left[c];
    right_weight += right;
  }
  return value - xlogx(left_weight) - xlogx(right_weight) - node.unsplit_value;
}

inline double poisson_gain(const ScanNode& node, const double* left) {
  const double right = node.totals[1] - left[1];
  // A side of zeros would predict 0, which the loss forbids.
  if (std::min(left[1], right) <= kTieTolerance * node.totals[1]) return -INFINITY;
  return left[1] * std::log(left[1] / left[0]) + right * std::log(right / (node.weight - left[0])) -
         node.unsplit_value;
}

// The terms of ScanNode's bound.
template <int kWidth>
class Deviations {
 public:
  using Vector = Sums<kWidth>;

  explicit Deviations(const ScanNode& node)
      : means_(Vector::at(node.means)),
        scales_(Vector::at(node.scales) * node.weight),
        weight_(node.weight),
        second_is_weight_(node.labels.classes != nullptr) {}

  const Vector& means() const { return means_; }
  double weight_of(const Vector& sums) const {
    if constexpr (kWidth == 2) return sums.parts[0][0] + second_is_weight_ * sums.parts[0][1];
    return sums.total();
  }
  Vector of(const Vector& sums, double weight) const { return sums - means_ * weight; }
  double squares(const Vector& deviations) const {
    return (deviations * deviations * scales_).total();
  }
  double divisor(double left) const { return left * (weight_ - left); }

 private:
  const Vector means_, scales_;
  const double weight_, second_is_weight_;
};

// Keeps the cuts that beat all before them, as long as they may tie with the best.
template <int kWidth>
class CutKeeper {
 public:
  CutKeeper(const ScanNode& node, double rival, std::vector<Cut>& records)
      : node_(node),
        deviations_(node),
        margin_(kTies * node.tie_tolerance),
        threshold_(rival - margin_),
        records_(records) {
    records.clear();
  }

  double threshold() const { return threshold_; }

  // Considers the cut with these sums on its left. `is_cut()` is asked only of a promising one.
  [[gnu::always_inline]] void offer(const Sums<kWidth>& sums, int64_t after, auto is_cut) {
    const double left = deviations_.weight_of(sums), divisor = deviations_.divisor(left);
    const double numerator = deviations_.squares(deviations_.of(sums, left));
    if (numerator < threshold_ * divisor) [[likely]] {
      return;
    }
    if (std::min(left, node_.weight - left) < node_.min_weight) return;
    double gain = numerator / divisor;
    if (node_.criterion == Criterion::kEntropy || node_.criterion == Criterion::kPoisson) {
      double values[kWidth];
      sums.write(values);
      gain =
          node_.labels.targets ? poisson_gain(node_, values) : entropy_gain(node_, values, values);
    }
    if (gain < threshold_ || gain <= best_ || !is_cut()) return;
    if (gain > best_ + margin_) records_.clear();
    records_.push_back({after, gain});
    best_ = gain;
    threshold_ = std::max(threshold_, gain - margin_);
  }

  // Forgets the cuts, but not the threshold that they set.
  void restart() {
    records_.clear();
    best_ = -INFINITY;
  }

  Cut best() const {
    for (const Cut& cut : records_) {
      if (cut.gain >= best_ - node_.tie_tolerance) return {cut.after, best_};
    }
    return {};
  }

 private:
  // A cut may be chosen through a chain of ties: among cuts, among orderings, and among columns.
  static constexpr int kTies = 16;

  const ScanNode& node_;
  const Deviations<kWidth> deviations_;
  const double margin_;
  double threshold_, best_ = -INFINITY;
  std::vector<Cut>& records_;
};

inline Cut scan_histogram(const ScanNode& node, std::span<const Step> steps, const double* sums,
                          double rival, ScanScratch& scratch) {
  return with_width(padded_sums(node.labels.n_sums), [&]<int kWidth>() {
    CutKeeper<kWidth> keeper(node, rival, scratch.records);
    Sums<kWidth> left = {};
    int64_t count = 0;
    for (size_t i = 0; i + 1 < steps.size(); ++i) {
      left = left + Sums<kWidth>::at(sums + steps[i].first);
      count += steps[i].count;
      keeper.offer(left, i, [&] { return std::min(count, node.count - count) >= node.min_count; });
    }
    return keeper.best();
  });
}

inline double rate_steps(const ScanNode& node, std::span<const Step> steps, const double* sums,
                         std::span<const int> chosen, double* means) {
  return with_width(padded_sums(node.labels.n_sums), [&]<int kWidth>() {
    const Deviations<kWidth> deviations(node);
    const int first = node.labels.targets ? 1 : 0;
    double most = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      const double* own = sums + steps[i].first;
      const auto vector = Sums<kWidth>::at(own);
      const double weight = deviations.weight_of(vector);
      most += deviations.squares(deviations.of(vector, weight)) / weight;
      for (size_t k = 0; k < chosen.size(); ++k)
        means[k * steps.size() + i] = own[first + chosen[k]] / weight;
    }
    return most / node.weight;
  });
}

template <int kWidth>
Cut scan_blocks(const ScanNode& node, const auto reader, const uint32_t* order, SampleRanks ranks,
                double rival, ScanScratch& scratch) {
  using Vector = Sums<kWidth>;
  constexpr int64_t kMaxBlock = 128;
  CutKeeper<kWidth> keeper(node, rival, scratch.records);
  const int64_t count = node.count;
  const auto offer_cuts = [&](Vector left, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      left = left + reader.sample(order[i]);
      keeper.offer(left, i, [&] {
        return std::min(i + 1, count - i - 1) >= node.min_count &&
               ranks(order[i]) != ranks(order[i + 1]);
      });
    }
  };
  if (count < 3 * kBlockUnit) {
    offer_cuts({}, 0, count - 1);
    return keeper.best();
  }

  // By chance, deviations reach about the root of the count, and a block must stray less.
  const int64_t length = std::min(round_up(std::sqrt(count) / 2, kBlockUnit), kMaxBlock);
  const int64_t blocks = (count - 2) / length;  // and a last one, which is never dismissed
  double* before = scratch.blocks.for_at_least((blocks + 1) * (kWidth + 1));
  double* bounds = before + (blocks + 1) * kWidth;
  const Deviations<kWidth> terms(node);
  Vector left = {}, deviations = {};
  double divisor = 0, highest = 0;
  int64_t likeliest = 0;
  for (int64_t b = 0; b < blocks; ++b) {
    left.write(before + b * kWidth);
    const Block<kWidth> block = reader.block(order + b * length, length, terms.means());
    left = left + block.sums;
    const double weight = terms.weight_of(left);
    const Vector after = terms.of(left, weight);
    const Vector reach = ((deviations + after).magnitudes() + block.travel) * 0.5;
    bounds[b] = terms.squares(reach) / std::min(divisor, terms.divisor(weight));
    deviations = after;
    divisor = terms.divisor(weight);
    likeliest = b > 0 && bounds[b] > highest ? b : likeliest;
    highest = b > 0 ? std::max(highest, bounds[b]) : 0;
  }

  left.write(before + blocks * kWidth);
  const auto offer_block = [&](int64_t b) {
    if (bounds[b] < keeper.threshold()) return;
    if (node.criterion == Criterion::kEntropy &&
        entropy_gain(node, before + b * kWidth, before + (b + 1) * kWidth) < keeper.threshold()) {
      return;
    }
    offer_cuts(Vector::at(before + b * kWidth), b * length, (b + 1) * length);
  };
  offer_block(likeliest);
  keeper.restart();
  for (int64_t b = 0; b < blocks; ++b) offer_block(b);
  offer_cuts(left, blocks * length, count - 1);
  return keeper.best();
}

inline Cut scan_order(const ScanNode& node, const uint32_t* order, SampleRanks ranks, double rival,
                      ScanScratch& scratch) {
  const Labels& labels = node.labels;
  const auto scan = [&]<int kWidth>(auto weighted, auto unweighted) {
    return labels.weights ? scan_blocks<kWidth>(node, weighted, order, ranks, rival, scratch)
                          : scan_blocks<kWidth>(node, unweighted, order, ranks, rival, scratch);
  };
  if (labels.targets) {
    return scan.template operator()<2>(TargetReader<true>{labels}, TargetReader<false>{labels});
  }
  return with_width(padded_sums(labels.n_sums), [&]<int kWidth>() {
    return scan.template operator()<kWidth>(ClassReader<kWidth, true>{labels},
                                            ClassReader<kWidth, false>{labels});
  });
}

}  // namespace fastml::tree::FASTML_TIER
