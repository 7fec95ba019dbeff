#include "tree/grower.h"

#include <algorithm>
#include <numeric>

#include "core/random.h"
#include "tree/branches.h"
#include "tree/choice.h"
#include "tree/examiner.h"
#include "tree/partition.h"

namespace fastml::tree {
namespace {

constexpr double kCyclesPerCell = 12;

// A node that may yet be split.
struct Bud {
  Node node;
  GrownNode* grown;
  Split split = {};
  double decrease = 0;
};

struct alignas(kCacheLine) Worker {
  Examiner examiner;
  Partition partition = {};
  Scratch<uint64_t> spare = {};
  std::vector<Split> splits = {};
  std::deque<GrownNode> nodes = {};
};

class Grower {
 public:
  Grower(const Problem& problem, ThreadPool& pool)
      : problem_(problem),
        options_(problem.options),
        pool_(pool),
        data_(rank_columns(problem, pool)),
        xlogx_(options_.criterion == Criterion::kEntropy ? problem.cells.rows : 0) {
    const int count = pool.workers_for(10 * kCyclesPerCell * problem.cells.cells());
    workers_.reserve(count);
    for (int i = 0; i < count; ++i) workers_.push_back({Examiner(problem, data_.columns, xlogx_)});
  }

  GrownTree grow() {
    Node root;
    root.cases = std::move(data_.cases);
    root.count = problem_.cells.rows;
    root.seed = options_.seed;
    root.columns.resize(problem_.cells.columns);
    root.classes.resize(problem_.n_classes);
    std::iota(root.columns.begin(), root.columns.end(), 0);
    std::iota(root.classes.begin(), root.classes.end(), 0);
    std::vector<Bud> buds;
    total_weight_ = add_node(std::move(root), 0, buds)->weight;
    options_.max_leaves == INT64_MAX ? grow_all(std::move(buds)) : grow_best_first(std::move(buds));

    GrownTree tree(workers_.size());
    for (size_t i = 0; i < tree.size(); ++i) tree[i].swap(workers_[i].nodes);
    return tree;
  }

 private:
  void grow_all(std::vector<Bud> buds) {
    const int64_t large = std::max<int64_t>(problem_.cells.rows / (8 * workers_.size()), 1000);
    std::vector<Bud> subtrees;
    while (!buds.empty()) {
      Bud bud = pop(buds);
      if (bud.node.count < large) {
        subtrees.push_back(std::move(bud));
      } else if (choose_split(bud, 0)) {
        divide(bud, 0, buds);
      }
    }
    std::sort(subtrees.begin(), subtrees.end(),
              [](const Bud& a, const Bud& b) { return a.node.count > b.node.count; });
    shares_columns_ = false;
    pool_.run(subtrees.size(), workers_.size(), [&](int64_t i, int worker) {
      std::vector<Bud> stack;
      for (stack.push_back(std::move(subtrees[i])); !stack.empty();) {
        Bud bud = pop(stack);
        if (bud.node.count > 256) pool_.checkpoint(worker);
        if (choose_split(bud, worker)) divide(bud, worker, stack);
      }
    });
  }

  void grow_best_first(std::vector<Bud> buds) {
    // By decrease, then by age.
    std::vector<std::pair<std::pair<double, int64_t>, Bud>> heap;
    const auto is_worse = [](const auto& a, const auto& b) { return a.first < b.first; };
    for (int64_t leaves = 1, age = 0; leaves < options_.max_leaves; ++leaves) {
      for (Bud& bud : buds) {
        if (!choose_split(bud, 0)) continue;
        heap.emplace_back(std::pair(bud.decrease, --age), std::move(bud));
        std::push_heap(heap.begin(), heap.end(), is_worse);
      }
      buds.clear();
      if (heap.empty()) return;
      std::pop_heap(heap.begin(), heap.end(), is_worse);
      Bud best = pop(heap).second;
      divide(best, 0, buds);
    }
  }

  // Records the node, and adds it to `buds` unless it must be a leaf.
  GrownNode* add_node(Node node, int worker, std::vector<Bud>& buds) {
    GrownNode& grown = workers_[worker].nodes.emplace_back();
    if (node.count == 0) return &grown;
    summarise(node, options_.criterion);
    grown.count = node.count, grown.weight = node.weight, grown.impurity = node.impurity;
    grown.totals.assign(std::max<size_t>(node.classes.size(), 1), {0, node.prediction});
    for (size_t c = 0; c < node.classes.size(); ++c)
      grown.totals[c] = {node.classes[c], node.class_weights[c]};
    if (may_split(node)) buds.push_back({std::move(node), &grown});
    return &grown;
  }

  bool may_split(const Node& node) const {
    if (node.is_pure || node.depth >= options_.max_depth) return false;
    if (options_.learner != Learner::kC45) {
      return node.count >= std::max(options_.min_cases_to_split, 2 * options_.min_leaf_cases);
    }
    const double majority = *std::max_element(node.class_weights.begin(), node.class_weights.end());
    return 2 * options_.min_leaf_weight - node.weight <= kC45Tolerance &&
           node.weight - majority >= kC45Tolerance;
  }

  bool choose_split(Bud& bud, int worker) {
    Node& node = bud.node;
    std::vector<Split>& splits = workers_[worker].splits;
    examine_columns(node, worker, splits);
    Split* best = options_.learner == Learner::kC45
                      ? choose_by_gain_ratio(splits, problem_, total_weight_)
                      : choose_by_score(splits, node.tie_tolerance);
    if (!best) return false;
    auto examined = splits.begin();
    std::erase_if(node.columns, [&](int32_t column) {
      return examined != splits.end() && examined->column == column && examined++->is_constant;
    });
    bud.split = std::move(*best);
    if (options_.min_decrease == 0 && options_.max_leaves == INT64_MAX) return true;
    bud.decrease = bud.split.score - workers_[worker].examiner.unsplit_score(node);
    return bud.decrease + node.tie_tolerance >= options_.min_decrease;
  }

  // Examines all columns, or max_features random ones that vary. The splits are in column order.
  void examine_columns(Node& node, int worker, std::vector<Split>& splits) {
    splits.clear();
    if (options_.max_features >= std::ssize(node.columns))
      return examine(node, node.columns, worker, splits);
    std::vector<int32_t> order = node.columns;
    for (size_t i = order.size(); i > 1; --i)
      std::swap(order[i - 1], order[next_random(node.seed) % i]);
    for (int64_t wanted = options_.max_features; wanted > 0 && splits.size() < order.size();) {
      const size_t done = splits.size();
      const auto batch =
          std::span(order).subspan(done, std::min<size_t>(wanted, order.size() - done));
      std::sort(batch.begin(), batch.end());
      examine(node, batch, worker, splits);
      for (const Split& split : std::span(splits).subspan(done)) wanted -= !split.is_constant;
    }
    std::sort(splits.begin(), splits.end(),
              [](const Split& a, const Split& b) { return a.column < b.column; });
  }

  void examine(const Node& node, std::span<const int32_t> columns, int worker,
               std::vector<Split>& splits) {
    const size_t done = splits.size();
    splits.resize(done + columns.size());
    for (size_t i = 0; i < columns.size(); ++i) splits[done + i].column = columns[i];
    const std::vector<uint32_t> starts = group_starts(columns);
    for_each(starts.size() - 1, node, worker, [&](int64_t i, Worker& by) {
      by.examiner.examine(node,
                          std::span(splits).subspan(done + starts[i], starts[i + 1] - starts[i]));
    });
  }

  // Where each run of columns that share an array starts, and where the last ends.
  std::vector<uint32_t> group_starts(std::span<const int32_t> columns) const {
    std::vector<uint32_t> starts;
    starts.reserve(columns.size() + 1);
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i == 0 || array_of(columns[i]) != array_of(columns[i - 1])) starts.push_back(i);
    }
    starts.push_back(columns.size());
    return starts;
  }

  // A sorted column's place, or the complement of a binned one's word.
  int32_t array_of(int32_t j) const {
    const Column& column = data_.columns[j];
    return column.is_binned ? ~(column.place / kBinsPerWord) : column.place;
  }

  void divide(Bud& bud, int worker, std::vector<Bud>& buds) {
    Node& node = bud.node;
    Partition& partition = workers_[worker].partition;
    const int64_t branches = assign_branches(problem_, data_.columns[bud.split.column], node,
                                             bud.split, partition.branches(node.count), *bud.grown);
    partition.plan(node, branches);

    std::vector<int32_t> arrays;
    if (node.depth + 1 < options_.max_depth) {
      for (int32_t column : node.columns) arrays.push_back(array_of(column));
      std::sort(arrays.begin(), arrays.end());
      arrays.erase(std::unique(arrays.begin(), arrays.end()), arrays.end());
    }
    for_each(arrays.size() + 1, node, worker, [&](int64_t i, Worker& by) {
      if (i == 0) return partition.move_labels(node, by.spare);
      const int32_t array = arrays[i - 1];
      array < 0 ? partition.move_packed(node, ~array, by.spare)
                : partition.move_sorted(node, array, by.spare);
    });

    bud.grown->children.reserve(branches);
    for (int64_t branch = 0; branch < branches; ++branch) {
      Node child;
      child.count = partition.count_of(branch);
      if (child.count > 0) {
        child.cases = partition.cases();
        child.begin = partition.begin_of(branch);
        child.depth = node.depth + 1;
        child.seed = next_random(node.seed);
        child.columns = node.columns, child.classes = node.classes;
      }
      bud.grown->children.push_back(add_node(std::move(child), worker, buds));
    }
    partition.release();
  }

  void for_each(int64_t tasks, const Node& node, int worker, const auto& task) {
    if (!shares_columns_) {
      for (int64_t i = 0; i < tasks; ++i) task(i, workers_[worker]);
      return;
    }
    // Each helper's scratch memory is the size of two columns.
    const int64_t helpers =
        std::min<int64_t>({pool_.workers_for(kCyclesPerCell * node.count * node.columns.size()),
                           std::ssize(workers_), node.count < 1'000'000 ? tasks : 2 + tasks / 8});
    pool_.run(tasks, helpers, [&](int64_t i, int helper) { task(i, workers_[helper]); });
  }

  template <class T>
  static T pop(std::vector<T>& stack) {
    T last = std::move(stack.back());
    stack.pop_back();
    return last;
  }

  const Problem& problem_;
  const Options& options_;
  ThreadPool& pool_;
  RankedData data_;
  XLogX xlogx_;
  std::vector<Worker> workers_;
  double total_weight_ = 0;
  bool shares_columns_ = true;
};

}  // namespace

GrownTree grow(const Problem& problem, ThreadPool& pool) { return Grower(problem, pool).grow(); }

}  // namespace fastml::tree
