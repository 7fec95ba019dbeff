// The best split on one column, for any criterion. The column comes as steps in rank order.
#pragma once

#include <numeric>
#include <span>

#include "tree/gini_scan.h"
#include "tree/sides.h"

namespace fastml::tree {

// The kinds of step besides Entry: a rank's histogram bin, or its run of entries.
struct Bin {
  uint32_t rank, count;
  const double* sums;
};
struct Run {
  uint32_t rank, count;
  const Entry* entries;
};

// Each returns the number of cases.
inline uint32_t add(auto& side, Entry step) { return side.add(step.index), 1; }
inline uint32_t add(auto& side, Bin step) { return side.add_bin(step.sums), step.count; }
inline uint32_t add(auto& side, Run step) {
  for (Entry entry : std::span(step.entries, step.count)) side.add(entry.index);
  return step.count;
}

template <class Side>
class Scan {
 public:
  Scan(const Problem& problem, const Node& node, const SideContext& context,
       Scratch<double>& scores)
      : problem_(problem),
        options_(problem.options),
        node_(node),
        context_(context),
        room_(scores) {}

  template <class Step>
  void numbers(std::span<const Step> steps, uint32_t missing_rank, Split& split) {
    const auto known = known_steps(steps, missing_rank);
    if (options_.learner == Learner::kC45) return c45_numbers(known, split);

    const auto try_order = [&](std::span<const Step> order, bool is_missing_left) {
      const int64_t cut = improve(order, split);
      if (cut < 0) return;
      split.low = order[cut].rank, split.high = order[cut + 1].rank;
      split.is_missing_left = is_missing_left;
    };
    try_order(steps, false);
    if (known.size() == steps.size() || known.front().rank == known.back().rank) return;
    std::vector<Step> missing_first(steps.size());
    std::rotate_copy(steps.begin(), steps.begin() + known.size(), steps.end(),
                     missing_first.begin());
    try_order(missing_first, true);
  }

  // One step a category.
  template <class Step>
  void categories(std::span<const Step> steps, uint32_t missing_rank, Split& split) {
    if (options_.learner == Learner::kCart) return two_subsets(steps, split);
    if (options_.learner == Learner::kC45) steps = known_steps(steps, missing_rank);
    double score = 0;
    std::vector<double> weights;
    for (const Step& step : steps) {
      const Side branch = side_of(std::span(&step, 1));
      score += branch.value();
      weights.push_back(branch.weight);
    }
    if (options_.learner == Learner::kId3) {
      split.score = score;
      return;
    }
    const auto is_large = [&](double weight) {
      return options_.min_leaf_weight - weight < kC45Tolerance;
    };
    if (std::count_if(weights.begin(), weights.end(), is_large) < 2) return;
    set_gain(gain_of(score, side_of(steps).value()), weights, split);
  }

  // The score of not splitting.
  double unsplit_score() const {
    Side side(context_);
    for (int64_t i = 0; i < node_.count; ++i) side.add(i);
    return side.value();
  }

 private:
  // With more classes, CART tries an ordering for each of this many of the heaviest.
  static constexpr int kMaxOrderings = 8;

  template <class Step>
  static std::span<const Step> known_steps(std::span<const Step> steps, uint32_t missing_rank) {
    const auto is_known = [&](const Step& step) { return step.rank < missing_rank; };
    if (is_known(steps.back())) return steps;
    return {steps.begin(), std::partition_point(steps.begin(), steps.end(), is_known)};
  }

  template <class Step>
  Side side_of(std::span<const Step> steps) const {
    Side side(context_);
    for (const Step& step : steps) add(side, step);
    return side;
  }

  // The score of a cut after each step but the last; -infinity where there may be none.
  template <class Step>
  std::span<const double> score_cuts(std::span<const Step> steps, double min_weight) {
    const int64_t cuts = std::ssize(steps) - 1, min_cases = options_.min_leaf_cases;
    double* __restrict scores = room_.for_at_least(cuts);
    const auto value = [&](const Side& side, int64_t cases) {
      return cases >= min_cases && side.weight >= min_weight ? side.value() : -INFINITY;
    };
    {
      Side right(context_);
      for (int64_t i = cuts - 1, cases = 0; i >= 0; --i) {
        cases += add(right, steps[i + 1]);
        scores[i] = steps[i].rank != steps[i + 1].rank ? value(right, cases) : -INFINITY;
      }
    }
    Side left(context_);
    for (int64_t i = 0, cases = 0; i < cuts; ++i) {
      cases += add(left, steps[i]);
      if (steps[i].rank != steps[i + 1].rank) scores[i] += value(left, cases);
    }
    return {scores, size_t(cuts)};
  }

  // The first of the best cuts if it beats the split's score, which it then sets; otherwise -1.
  template <class Step>
  int64_t improve(std::span<const Step> steps, Split& split) {
    const Cut cut = best_cut(steps);
    if (!(cut.score > split.score + node_.tie_tolerance)) return -1;
    split.score = cut.score;
    return cut.after;
  }

  template <class Step>
  Cut best_cut(std::span<const Step> steps) {
    constexpr bool kIsGini = std::is_same_v<Side, TwoClassGini> || std::is_same_v<Side, Gini>;
    if constexpr (kIsGini && std::is_same_v<Step, Entry>) {
      if (!context_.labels.weights && node_.classes.size() <= kMaxQuickClasses) {
        const int64_t least =
            std::max<int64_t>(options_.min_leaf_cases, std::ceil(options_.min_leaf_weight));
        return best_gini_cut(node_, steps, least, room_);
      }
    }
    const std::span<const double> scores = score_cuts(steps, options_.min_leaf_weight);
    double highest[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    size_t i = 0;
    for (; i + 4 <= scores.size(); i += 4) {
      for (int lane = 0; lane < 4; ++lane)
        highest[lane] = std::max(highest[lane], scores[i + lane]);
    }
    for (; i < scores.size(); ++i) highest[0] = std::max(highest[0], scores[i]);
    const double best = std::max({highest[0], highest[1], highest[2], highest[3]});
    const auto is_tied = [&](double score) { return score >= best - node_.tie_tolerance; };
    return {std::find_if(scores.begin(), scores.end(), is_tied) - scores.begin(), best};
  }

  // Ordering categories by their mean finds the best subset for two classes and for regression.
  // A missing value counts as one more category.
  template <class Step>
  void two_subsets(std::span<const Step> steps, Split& split) {
    std::vector<int> classes(std::max<size_t>(node_.classes.size(), 1));
    std::iota(classes.begin(), classes.end(), 0);
    if (classes.size() > 2) {
      std::stable_sort(classes.begin(), classes.end(), [&](int a, int b) {
        return node_.class_weights[a] > node_.class_weights[b];
      });
    }
    classes.resize(classes.size() > 2 ? std::min<size_t>(classes.size(), kMaxOrderings) : 1);

    std::vector<std::pair<double, uint32_t>> keys(classes.size() * steps.size());
    for (size_t i = 0; i < steps.size(); ++i) {
      const Side side = side_of(steps.subspan(i, 1));
      for (size_t c = 0; c < classes.size(); ++c)
        keys[c * steps.size() + i] = {side.key(classes[c]), i};
    }
    std::vector<Step> order(steps.size());
    for (auto ordering = keys.begin(); ordering != keys.end(); ordering += steps.size()) {
      std::sort(ordering, ordering + steps.size());
      for (size_t i = 0; i < steps.size(); ++i) order[i] = steps[ordering[i].second];
      const int64_t cut = improve<Step>(order, split);
      if (cut >= 0) split.left_ranks.clear();
      for (int64_t i = 0; i <= cut; ++i) split.left_ranks.push_back(order[i].rank);
    }
  }

  template <class Step>
  void c45_numbers(std::span<const Step> known, Split& split) {
    if (known.empty() || known.front().rank == known.back().rank) return;
    const Side all = side_of(known);
    const double unsplit = all.value(), weight = all.weight;
    double least = 0.1 * weight / problem_.n_classes;
    if (least - options_.min_leaf_weight < kC45Tolerance) {
      least = options_.min_leaf_weight;
    } else if (least - 25 > kC45Tolerance) {
      least = 25;
    }

    const std::span<const double> scores = score_cuts(known, least - kC45Tolerance);
    int64_t admissible = 0, cut = -1;
    double best = 0;
    for (size_t i = 0; i < scores.size(); ++i) {
      admissible += scores[i] > -INFINITY;
      if (scores[i] - unsplit > (best + kC45Tolerance) * node_.weight) {
        best = gain_of(scores[i], unsplit), cut = i;
      }
    }
    if (cut < 0) return;
    // The cost of saying which cut is meant.
    const double gain = best - std::log2(admissible) / node_.weight;
    if (gain < kC45Tolerance) return;
    const double left = side_of(known.first(cut + 1)).weight;
    set_gain(gain, {left, weight - left}, split);
    split.low = known[cut].rank, split.high = known[cut + 1].rank;
  }

  double gain_of(double score, double unsplit) const {
    return std::abs(score - unsplit) < kC45Tolerance ? 0 : (score - unsplit) / node_.weight;
  }

  // `weights` are those of the branches' known cases.
  void set_gain(double gain, const std::vector<double>& weights, Split& split) const {
    double information = context_.xlogx(node_.weight), missing = node_.weight;
    for (double weight : weights) information -= context_.xlogx(weight), missing -= weight;
    if (missing >= kC45Tolerance) information -= context_.xlogx(missing);
    split.score = gain;
    split.gain_ratio = information < kC45Tolerance ? 0 : gain * node_.weight / information;
  }

  const Problem& problem_;
  const Options& options_;
  const Node& node_;
  const SideContext context_;
  Scratch<double>& room_;
};

}  // namespace fastml::tree
