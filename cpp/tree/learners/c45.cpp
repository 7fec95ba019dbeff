// Quinlan's C4.5, Release 8, with the tolerances of Weka's J48.
#include <array>

#include "tree/learners/branches.h"
#include "tree/learners/thresholds.h"

namespace fastml::tree {
namespace {

class C45 : public Learner {
 public:
  explicit C45(const Problem& problem)
      : problem_(problem),
        data_(problem.data),
        min_weight_(problem.options.min_leaf_weight),
        xlogx_(data_.rows()),
        many_categories_(0.3 * (problem.weights.empty()
                                    ? data_.rows()
                                    : std::reduce(problem.weights.begin(), problem.weights.end()))),
        all_have_many_(std::ranges::all_of(
            data_.columns(), [&](const Column& column) { return has_many(column); })) {}

  bool may_split(const OpenNode& node) const override {
    return 2 * min_weight_ - node.weight <= kC45Tolerance &&
           node.weight - std::ranges::max(node.sums) >= kC45Tolerance;
  }

  void prepare(Search&, Splitter&) const override {}

  void scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const override {
    const Column& column = data_[split.column];
    const Steps known = steps.known(column);
    if (known.size() < 2) return;
    PlainScan<Entropy> scan(search.node, xlogx_, splitter.plain_scratch);
    Unsplit all = {scan.unsplit_value(), search.node.weight};
    if (known.size() < steps.size()) {
      const Entropy sum = scan.sum_of(known);
      all = {sum.value(), sum.weight};
    }
    if (column.n_categories == 0) return scan_numbers(search.node, known, all, split, scan);

    double value = 0;
    std::vector<double>& weights = splitter.means;
    weights.clear();
    for (const Step& step : known.list) {
      const Entropy branch = scan.sum_of(known.with({&step, 1}));
      value += branch.value();
      weights.push_back(branch.weight);
    }
    const auto is_large = [&](double weight) { return min_weight_ - weight < kC45Tolerance; };
    if (std::ranges::count_if(weights, is_large) < 2) return;
    double gain = gain_of(search.node, value, all.value);
    if (column.n_categories > kManyCategories && problem_.options.category_penalty > 0) {
      gain -= problem_.options.category_penalty *
              chance_of_a_branch_each(search.node, known.size()) / search.node.weight;
      if (gain < kC45Tolerance) return;
    }
    set_gain(search.node, gain, weights, split);
  }

  // The highest gain ratio among the splits of at least average gain.
  Split* choose(const OpenNode&, std::span<Split> splits) const override {
    double sum = 0, count = 0;
    for (const Split& split : splits) {
      // Columns of very many categories have inflated gains, and stay out of the average.
      if (!split.is_valid() || (has_many(data_[split.column]) && !all_have_many_)) continue;
      sum += split.gain;
      ++count;
    }
    Split* best = nullptr;
    for (Split& split : splits) {
      if (count > 0 && split.is_valid() && split.gain >= sum / count - 0.001 &&
          split.gain_ratio - (best ? best->gain_ratio : 0) > kC45Tolerance) {
        best = &split;
      }
    }
    return best;
  }

  int64_t branch(const Branching& branching) const override {
    const Split& split = branching.split;
    const Column& column = data_[split.column];
    GrownNode& grown = *branching.node.grown;
    grown.missing_branch = kBlend;
    if (column.n_categories == 0) {
      branch_at_cut(branching, data_, Branching::kShared);
      grown.threshold =
          c45_threshold(column.lows[split.low.rank], column.lows[split.high.rank], column.lows);
      return 2;
    }
    grown.unseen_branch = kBlend;
    branch_by_rank(branching, column, [&](uint32_t rank) -> int32_t {
      return rank == column.missing_rank ? Branching::kShared : column.lows[rank];
    });
    return column.n_categories;
  }

 private:
  // Of the samples that have a value in the column.
  struct Unsplit {
    double value, weight;
  };

  bool has_many(const Column& column) const { return column.n_categories >= many_categories_; }

  void scan_numbers(const OpenNode& node, const Steps& known, Unsplit all, Split& split,
                    PlainScan<Entropy>& scan) const {
    constexpr double kMaxMinWeight = 25;
    const auto [unsplit, weight] = all;
    double least = 0.1 * weight / problem_.n_classes;
    if (least - min_weight_ < kC45Tolerance) {
      least = min_weight_;
    } else if (least - kMaxMinWeight > kC45Tolerance) {
      least = kMaxMinWeight;
    }

    const std::span<const double> values = scan.value_cuts(known, 1, least - kC45Tolerance);
    int64_t admissible = 0, cut = -1;
    double best = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      admissible += values[i] > -INFINITY;
      if (values[i] - unsplit > (best + kC45Tolerance) * node.weight) {
        best = gain_of(node, values[i], unsplit);
        cut = i;
      }
    }
    if (cut < 0) return;
    // The cost of saying which cut is meant.
    const double gain = best - std::log2(admissible) / node.weight;
    if (gain < kC45Tolerance) return;
    const double left = scan.sum_of(known.with(known.list.first(cut + 1))).weight;
    set_gain(node, gain, std::array{left, weight - left}, split);
    split.low = known.ranked_row(cut, node);
    split.high = known.ranked_row(cut + 1, node);
  }

  static double gain_of(const OpenNode& node, double value, double unsplit) {
    return std::abs(value - unsplit) < kC45Tolerance ? 0 : (value - unsplit) / node.weight;
  }

  // `weights` are those of the branches' known samples.
  void set_gain(const OpenNode& node, double gain, std::span<const double> weights,
                Split& split) const {
    double information = xlogx_(node.weight), missing = node.weight;
    for (double weight : weights) {
      information -= xlogx_(weight);
      missing -= weight;
    }
    if (missing >= kC45Tolerance) information -= xlogx_(missing);
    split.gain = gain;
    split.gain_ratio = information < kC45Tolerance ? 0 : gain * node.weight / information;
  }

  const Problem& problem_;
  const RankedColumns& data_;
  const double min_weight_;
  const XLogX xlogx_;
  const double many_categories_;
  const bool all_have_many_;
};

}  // namespace

std::unique_ptr<Learner> make_c45(const Problem& problem) { return std::make_unique<C45>(problem); }

}  // namespace fastml::tree
