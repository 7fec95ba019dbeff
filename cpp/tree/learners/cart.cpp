#include "tree/learners/cart.h"

#include <array>

#include "tree/learners/two_way_tests.h"
#include "tree/split/median_bound.h"
#include "tree/split/scan_node.h"

namespace fastml::tree {
namespace {

// With more classes or outputs, categories are ordered by each of this many in turn.
constexpr size_t kMaxOrderings = 8;

bool has_column_to_guard(const Problem& problem) {
  const auto is_guarded = [](const Column& column) {
    return column.is_nominal() && column.n_categories + column.has_missing > kFreeCategories;
  };
  return problem.options.learner == LearnerKind::kCart && problem.options.category_penalty > 0 &&
         std::ranges::any_of(problem.data.columns(), is_guarded);
}

// The classes or outputs to order categories by. Of more than two classes, the heaviest.
int64_t choose_orderings(const OpenNode& node, std::array<int, kMaxOrderings>& chosen) {
  const int64_t count = node.labels.targets     ? node.labels.n_outputs
                        : node.sums.size() == 2 ? 1
                                                : node.sums.size();
  std::vector<int> all(count > 1 ? count : 0);
  std::iota(all.begin(), all.end(), 0);
  if (!node.labels.targets) {
    // As float32, classes whose weights were balanced stay tied however their sums round.
    std::ranges::stable_sort(all, std::greater(),
                             [&](int c) { return float(node.sums[c] / node.weight); });
  }
  chosen = {};
  std::copy_n(all.begin(), std::min(all.size(), kMaxOrderings), chosen.begin());
  return std::min<int64_t>(count, kMaxOrderings);
}

// Whether the cut beats the split's gain, which it then sets.
bool improves(Cut cut, Split& split, Search& search) {
  if (!(cut.gain > split.gain + search.node.tie_tolerance)) return false;
  split.gain = cut.gain;
  if (cut.gain > search.rival.load(std::memory_order_relaxed)) {
    search.rival.store(cut.gain, std::memory_order_relaxed);
  }
  return true;
}

}  // namespace

Cart::Cart(const Problem& problem)
    : problem_(problem),
      options_(problem.options),
      xlogx_(options_.criterion == Criterion::kEntropy ? problem.data.rows() : 0),
      pays_for_categories_(has_column_to_guard(problem)),
      may_bound_(suits_bounds(problem)) {}

bool Cart::may_split(const OpenNode& node) const {
  return node.count >= std::max(options_.min_samples_split, 2 * options_.min_samples_leaf);
}

void Cart::prepare(Search& search, Splitter& splitter) const {
  search.unsplit_value =
      with_plain_scan(search, splitter, [](const auto& scan) { return scan.unsplit_value(); });
  search.rival.store(-INFINITY, std::memory_order_relaxed);
  search.is_bounded =
      may_bound_ && search.node.sorted_targets.empty() && search.node.labels.n_sums <= kMaxScanSums;
  if (search.is_bounded)
    describe(search.node, options_, search.unsplit_value, xlogx_, search.bounded);
  if (pays_for_categories_) search.chance.measure(search.node, problem_);
}

void Cart::scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const {
  if (problem_.data[split.column].is_nominal())
    return scan_categories(search, steps, split, splitter);
  scan_numbers(search, steps, split, splitter);
}

// Missing values are tried on the right, and then on the left.
bool Cart::scan_order(Search& search, const uint32_t* order, Split& split,
                      Splitter& splitter) const {
  const Column& column = problem_.data[split.column];
  // The bound of absolute error needs no steps, which are slow to find.
  const Step all = {0, uint32_t(search.node.count), 0};
  const bool has_one_order = !column.has_missing && !column.is_nominal();
  if (has_one_order && is_outdone(search, {{&all, 1}, nullptr, order}, 0, splitter)) return true;
  if (!search.is_bounded || column.is_narrow() || column.is_nominal() || direction_of(split)) {
    return false;
  }
  const SampleRanks ranks = {column.ranks.data(), search.node.rows().data()};
  const auto try_order = [&](const uint32_t* tried, bool is_missing_left) {
    const Cut cut = problem_.kernels.scan_order(search.bounded, tried, ranks,
                                                search.rival.load(std::memory_order_relaxed),
                                                splitter.scan_scratch);
    if (!improves(cut, split, search)) return;
    split.low = {ranks(tried[cut.after]), ranks.rows[tried[cut.after]]};
    split.high = {ranks(tried[cut.after + 1]), ranks.rows[tried[cut.after + 1]]};
    split.is_missing_left = is_missing_left;
  };
  try_order(order, false);
  const uint32_t* end = order + search.node.count;
  if (!column.has_missing || ranks(end[-1]) != column.missing_rank) return true;
  const uint32_t* first_missing =
      std::partition_point(order, end, [&](uint32_t i) { return ranks(i) < column.missing_rank; });
  uint32_t* missing_first = splitter.rotated.for_at_least(search.node.count);
  std::rotate_copy(order, first_missing, end, missing_first);
  try_order(missing_first, true);
  return true;
}

void Cart::scan_numbers(Search& search, const Steps& steps, Split& split,
                        Splitter& splitter) const {
  const int direction = direction_of(split);
  const auto try_steps = [&](const Steps& tried, bool is_missing_left) {
    // Parting the missing values from the rest is tried only with those on the right.
    const Cut cut =
        best_cut(search, tried, {.direction = direction, .first = is_missing_left}, splitter);
    if (!improves(cut, split, search)) return;
    split.low = tried.ranked_row(cut.after, search.node);
    split.high = tried.ranked_row(cut.after + 1, search.node);
    split.is_missing_left = is_missing_left;
    if (direction) find_middle(search, tried, cut.after, split, splitter);
  };
  try_steps(steps, false);
  const int64_t n_known = steps.known(problem_.data[split.column]).size();
  if (n_known == steps.size() || n_known < 2) return;
  splitter.reordered.resize(steps.size());
  std::ranges::rotate_copy(steps.list, steps.list.begin() + n_known, splitter.reordered.begin());
  try_steps(steps.with(splitter.reordered), true);
}

// Ordering categories by their mean finds the best subsets for two classes and for regression. A
// missing value counts as one more category.
void Cart::scan_categories(Search& search, const Steps& steps, Split& split,
                           Splitter& splitter) const {
  const int64_t count = steps.size();
  std::array<int, kMaxOrderings> orderings;
  const int64_t n_orderings = choose_orderings(search.node, orderings);
  std::vector<double>& means = splitter.means;
  means.resize(n_orderings * count);
  const double most =
      rate_categories(search, steps, std::span(orderings).first(n_orderings), splitter);
  // No two subsets gain more than a branch for each category would.
  const double penalty = search.chance.of_two_subsets(problem_.data[split.column], count);
  const double tolerance = search.node.tie_tolerance;
  const double needed = std::max(search.rival.load(std::memory_order_relaxed), 0.0);
  if (most - penalty < needed - 2 * kMaxOrderings * tolerance) return;

  // As float32, equal shares of a class stay tied however their sums round.
  if (search.node.labels.classes) {
    for (double& share : means) share = float(share);
  }
  splitter.reordered.resize(count);
  for (int64_t k = 0; k < n_orderings; ++k) {
    const Keyed* sorted = sort_by_value({&means[k * count], size_t(count)}, splitter.keyed);
    for (int64_t i = 0; i < count; ++i) splitter.reordered[i] = steps[sorted[i].index];
    const Cut cut =
        best_cut(search, steps.with(splitter.reordered), {.penalty = penalty}, splitter);
    if ((penalty > 0 && cut.gain <= tolerance) || !improves(cut, split, search)) continue;
    split.ranks.resize(cut.after + 1);
    for (int64_t i = 0; i <= cut.after; ++i) split.ranks[i] = splitter.reordered[i].rank;
  }
}

double Cart::rate_categories(const Search& search, const Steps& steps,
                             std::span<const int> orderings, Splitter& splitter) const {
  double* means = splitter.means.data();
  if (search.is_bounded && steps.sums) {
    return problem_.kernels.rate_steps(search.bounded, steps.list, steps.sums, orderings, means);
  }
  const double value = with_plain_scan(search, splitter, [&](const auto& scan) {
    double sum = 0;
    for (int64_t i = 0; i < steps.size(); ++i) {
      const auto category = scan.sum_of(steps.with(steps.list.subspan(i, 1)));
      // Poisson's loss has no value for a category of zeros, which leaves no bound.
      const double own = category.value();
      sum += own > -INFINITY ? own : INFINITY;
      for (size_t k = 0; k < orderings.size(); ++k)
        means[k * steps.size() + i] = category.mean(orderings[k]);
    }
    return sum;
  });
  return gain_of(search, value);
}

bool Cart::is_outdone(const Search& search, const Steps& steps, double penalty,
                      Splitter& splitter) const {
  const OpenNode& node = search.node;
  if (!may_bound_ || node.sorted_targets.empty()) return false;
  const double needed = search.rival.load(std::memory_order_relaxed) + penalty -
                        2 * kMaxOrderings * node.tie_tolerance;
  return !may_gain(node.sorted_targets[0], steps, node.labels, needed,
                   splitter.plain_scratch.values);
}

Cut Cart::best_cut(Search& search, const Steps& steps, CutRules rules, Splitter& splitter) const {
  if (is_outdone(search, steps, rules.penalty, splitter)) return {};
  // Without a direction, an earlier cut than the first only ties with one that was tried before.
  if (search.is_bounded && steps.sums && !rules.direction) {
    const double rival = search.rival.load(std::memory_order_relaxed) + rules.penalty;
    const Cut cut = problem_.kernels.scan_histogram(search.bounded, steps.list, steps.sums, rival,
                                                    splitter.scan_scratch);
    return {cut.after, cut.gain - rules.penalty};
  }
  const std::span<const double> values =
      with_plain_scan(search, splitter, [&](auto& scan) {
        return scan.value_cuts(steps, options_.min_samples_leaf, options_.min_leaf_weight,
                               rules.direction);
      }).subspan(rules.first);
  const double best = std::ranges::max(values);
  if (best == -INFINITY) return {};
  const double tied = best - search.node.tie_tolerance * problem_.n_outputs;
  const auto found = std::ranges::find_if(values, [=](double value) { return value >= tied; });
  return {rules.first + (found - values.begin()), gain_of(search, best) - rules.penalty};
}

void Cart::find_middle(const Search& search, const Steps& steps, int64_t after, Split& split,
                       Splitter& splitter) const {
  split.middle = with_plain_scan(search, splitter, [&](const auto& scan) {
    const double left = scan.prediction(scan.sum_of(steps.with(steps.list.first(after + 1))));
    return (left + scan.prediction(scan.sum_of(steps.with(steps.list.subspan(after + 1))))) / 2;
  });
}

int64_t Cart::branch(const Branching& branching) const {
  const bool is_nominal = problem_.data[branching.split.column].is_nominal();
  (is_nominal ? test_subsets : test_threshold)(branching, problem_.data);
  return 2;
}

std::unique_ptr<Learner> make_cart(const Problem& problem) {
  return std::make_unique<Cart>(problem);
}

}  // namespace fastml::tree
