#include "tree/grow/node_steps.h"

#include "tree/grow/samples.h"

namespace fastml::tree {

bool NodeSteps::open(Job& job) {
  OpenNode& node = job.search.node;
  if (node.shared.count > 0) take_shared_samples(node, problem_);
  summarise(node, problem_);
  record(node);
  if (node.is_pure || node.depth >= problem_.options.max_depth || !learner_.may_split(node)) {
    return false;
  }
  learner_.prepare(job.search, splitter_);
  if (problem_.data.sparse()) job.gathered.gather_if_small(node, problem_);
  job.draw.start(node, problem_);
  if (job.gathered.is_gathered()) job.draw.keep_to(job.gathered.columns());
  return true;
}

void NodeSteps::record(const OpenNode& node) {
  GrownNode& grown = *node.grown;
  grown.count = node.count;
  grown.weight = node.weight;
  grown.impurity = node.impurity;
  if (node.labels.targets) {
    grown.totals = arena_.make<Total>(problem_.n_outputs);
    for (int32_t j = 0; j < problem_.n_outputs; ++j) {
      grown.totals[j] = {j, std::clamp(node.predictions[j], node.lowest, node.highest)};
    }
    return;
  }
  // Monotonic constraints bound the share of the second of two classes.
  const double second = node.classes.back() == 1 ? node.sums.back() / node.weight : 0;
  if (const double bounded = std::clamp(second, node.lowest, node.highest); bounded != second) {
    grown.totals = arena_.make<Total>(2);
    grown.totals[0] = {0, (1 - bounded) * node.weight};
    grown.totals[1] = {1, bounded * node.weight};
    return;
  }
  grown.totals = arena_.make<Total>(node.classes.size());
  for (size_t c = 0; c < node.classes.size(); ++c)
    grown.totals[c] = {node.classes[c], node.sums[c]};
}

// Narrow columns come first, in groups, and set a rival for the costlier ones.
int64_t NodeSteps::draw(Job& job) {
  const OpenNode& node = job.search.node;
  const std::span<Split> splits = job.draw.next(node);
  const auto is_grouped = [&](const Split& split) {
    const Column& column = problem_.data[split.column];
    return column.is_narrow() && splitter_.suits_histogram(node, column);
  };
  job.grouped.clear();
  job.ends.clear();
  if (problem_.data.sparse()) {
    constexpr size_t kSparseGroup = 64;
    for (Split& split : splits) job.grouped.push_back(&split);
    for (size_t first = 0; first < splits.size(); first += kSparseGroup) {
      job.ends.push_back(std::min(first + kSparseGroup, splits.size()));
    }
    return job.ends.size();
  }
  // A group's histograms should fit the first cache together.
  constexpr int64_t kMaxGroupBytes = 48 << 10;
  int64_t bytes = 0, size = 0;
  for (Split& split : splits) {
    if (!is_grouped(split)) continue;
    const int64_t more = Splitter::footprint(node, problem_.data[split.column]);
    if (size == 0 || size == kMaxHistograms || (size > 1 && bytes + more > kMaxGroupBytes)) {
      job.ends.push_back(job.grouped.size());
      bytes = size = 0;
    }
    job.grouped.push_back(&split);
    ++job.ends.back();
    bytes += more;
    ++size;
  }
  for (size_t i = 0; job.grouped.size() < splits.size(); ++i) {
    if (is_grouped(splits[i])) continue;
    job.grouped.push_back(&splits[i]);
    job.ends.push_back(job.grouped.size());
  }
  return job.ends.size();
}

void NodeSteps::scan(Job& job, int64_t group) {
  const OpenNode& node = job.search.node;
  const std::span<Split* const> splits(job.grouped.data() + (group ? job.ends[group - 1] : 0),
                                       job.grouped.data() + job.ends[group]);
  const auto scan_steps = [&](const Steps& steps, Split& split) {
    split.is_constant = steps.size() == 1;
    if (!split.is_constant) learner_.scan(job.search, steps, split, splitter_);
  };
  if (problem_.data.sparse()) {
    for (Split* split : splits)
      scan_steps(sparse_.steps_of(node, job.gathered, split->column), *split);
    return;
  }
  Split& split = *splits[0];
  const Column& column = problem_.data[split.column];
  if (splitter_.suits_histogram(node, column)) {
    return splitter_.for_each_histogram(node, splits, scan_steps);
  }
  const uint32_t* order = splitter_.order_of(node, column);
  // Ranks are slow to fetch, and a column of mostly different values is seldom constant.
  if (problem_.options.max_features != kNoLimit || column.has_missing ||
      2 * column.n_ranks() < problem_.data.rows()) {
    const std::span<const uint32_t> rows = node.rows();
    split.is_constant = column.rank(rows[order[0]]) == column.rank(rows[order[node.count - 1]]);
  }
  if (split.is_constant || learner_.scan_order(job.search, order, split, splitter_)) return;
  scan_steps(splitter_.steps_of(node, column, order), split);
}

bool NodeSteps::choose(Job& job) {
  OpenNode& node = job.search.node;
  node.sorted_targets.clear();
  Split* best = learner_.choose(node, job.draw.splits());
  const double min_gain = problem_.options.min_gain;
  if (!best || (min_gain > 0 && best->gain + node.tie_tolerance < min_gain)) return false;
  for (const Split& split : job.draw.splits()) {
    if (split.is_constant) node.mark_constant(split.column);
  }
  job.split = std::move(*best);
  return true;
}

int64_t NodeSteps::plan(Job& job) {
  const OpenNode& node = job.search.node;
  node.grown->column = job.split.column;
  const uint32_t* ranks =
      problem_.data.sparse() ? sparse_.ranks_of(node, job.split.column) : nullptr;
  const int64_t branches =
      learner_.branch({node, job.split, job.partition.branches(node.count), arena_, ranks});
  node.grown->children = arena_.make<GrownNode>(branches);

  job.orders.clear();
  // take_shared_samples() merges the orders even of a node that will be a leaf.
  const bool are_leaves = node.count == 2 || node.depth + 1 == problem_.options.max_depth;
  if (!are_leaves || node.grown->missing_branch == kBlend) {
    for (int32_t j : node.samples->ordered_columns) {
      if (!node.is_constant(j)) job.orders.push_back(node.order(problem_.data[j]));
    }
  }
  job.partition.plan(node, branches, !job.orders.empty());
  return 1 + job.orders.size();
}

void NodeSteps::move(Job& job, int64_t part) {
  const OpenNode& node = job.search.node;
  if (part == 0) return job.partition.move_samples(node, problem_.kernels, spare_);
  job.partition.move_order({job.orders[part - 1], size_t(node.count)}, problem_.kernels, spare_);
}

bool NodeSteps::make_child(const Job& job, int64_t branch, OpenNode& child) const {
  const OpenNode& node = job.search.node;
  const Partition& partition = job.partition;
  if (partition.count_of(branch) == 0) return false;
  child.samples = node.samples;
  child.owner = node.owner;
  child.begin = node.begin + partition.begin_of(branch);
  child.count = partition.count_of(branch);
  child.depth = node.depth + 1;
  child.constants = node.constants;
  child.classes = node.classes;
  child.grown = &node.grown->children[branch];
  uint64_t state = ~node.seed + branch;
  child.seed = next_random(state);

  const int64_t shared = node.grown->children.size(), n_shared = partition.count_of(shared);
  child.whole_rows = node.whole_rows * child.count / (node.count - n_shared);
  child.shared = {};
  if (n_shared > 0 && partition.fraction_of(branch) > kC45Tolerance) {
    child.shared = {node.begin + partition.begin_of(shared), n_shared,
                    partition.fraction_of(branch)};
  }

  child.lowest = node.lowest;
  child.highest = node.highest;
  if (!std::isnan(job.split.middle)) {
    const bool is_lower = (problem_.options.monotonic[job.split.column] > 0) == (branch == 0);
    (is_lower ? child.highest : child.lowest) = job.split.middle;
  }
  return true;
}

}  // namespace fastml::tree
