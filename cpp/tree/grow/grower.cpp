#include "tree/grow/grower.h"

#include <deque>

#include "tree/grow/node_steps.h"
#include "tree/grow/samples.h"

namespace fastml::tree {
namespace {

constexpr double kCyclesPerCell = 5;
constexpr int64_t kSubtreesPerThread = 8, kMinLargeNode = 1000;
// A smaller node takes too little time to be worth a look at the clock.
constexpr int64_t kMinCheckedNode = 256;

// A node whose split is chosen.
struct Division {
  OpenNode node;
  Split split;
};

class Grower {
 public:
  Grower(const Problem& problem, ThreadPool& pool)
      : problem_(problem),
        pool_(pool),
        learner_(make_learner(problem)),
        samples_(root_samples(problem, pool)) {
    const int count = workers_for(20 * samples_.rows.size());
    for (int i = 0; i < count; ++i) workers_.emplace_back(problem, *learner_);
  }

  FlatTree grow() {
    GrownNode grown;
    std::vector<OpenNode> level(1);
    OpenNode& root = level[0];
    root.samples = &samples_;
    root.whole_rows = root.count = samples_.rows.size();
    root.seed = problem_.options.seed;
    root.constants.resize(divide_up(problem_.data.width(), 64));
    root.classes.resize(problem_.n_classes);
    std::iota(root.classes.begin(), root.classes.end(), 0);
    root.grown = &grown;
    problem_.options.max_leaves == kNoLimit ? grow_all(std::move(level))
                                            : grow_best_first(std::move(level));
    samples_ = {};
    return FlatTree(grown);
  }

 private:
  void grow_all(std::vector<OpenNode> level) {
    const double large = std::max<double>(
        samples_.rows.size() / (kSubtreesPerThread * workers_.size()), kMinLargeNode);
    std::vector<OpenNode> subtrees;
    while (!level.empty()) {
      const auto small =
          std::stable_partition(level.begin(), level.end(),
                                [&](const OpenNode& node) { return node.whole_rows >= large; });
      std::move(small, level.end(), std::back_inserter(subtrees));
      level.erase(small, level.end());
      level = divide(search(std::move(level)));
    }
    jobs_.clear();
    jobs_.resize(workers_.size());
    std::ranges::sort(subtrees, std::greater(), &OpenNode::whole_rows);
    pool_.run(subtrees.size(), workers_.size(),
              [&](int64_t i, int worker) { grow_subtree(std::move(subtrees[i]), worker); });
  }

  void grow_subtree(OpenNode root, int worker) {
    NodeSteps& steps = workers_[worker];
    Job& job = jobs_[worker];
    OpenNode& node = job.search.node;
    // Nodes above `size` only keep their vectors' memory.
    std::vector<OpenNode> stack;
    stack.push_back(std::move(root));
    for (size_t size = 1; size > 0;) {
      node.owner.reset();
      std::swap(node, stack[--size]);
      if (!steps.open(job)) continue;
      while (const int64_t groups = steps.draw(job)) {
        for (int64_t group = 0; group < groups; ++group) {
          if (node.count >= kMinCheckedNode && group % 16 == 0) pool_.checkpoint(worker);
          steps.scan(job, group);
        }
      }
      if (!steps.choose(job)) continue;
      for (int64_t part = 0, parts = steps.plan(job); part < parts; ++part) steps.move(job, part);
      for (size_t branch = 0; branch < node.grown->children.size(); ++branch) {
        if (size == stack.size()) stack.emplace_back();
        size += steps.make_child(job, branch, stack[size]);
      }
    }
    node.owner.reset();
  }

  void grow_best_first(std::vector<OpenNode> level) {
    // By gain, then by age.
    std::vector<std::pair<std::pair<double, int64_t>, Division>> heap;
    const auto is_worse = [](const auto& a, const auto& b) { return a.first < b.first; };
    for (int64_t leaves = 1, age = 0;; ++leaves) {
      for (Division& found : search(std::move(level))) {
        heap.emplace_back(std::pair(found.split.gain, --age), std::move(found));
        std::ranges::push_heap(heap, is_worse);
      }
      if (heap.empty() || leaves == problem_.options.max_leaves) return;
      std::ranges::pop_heap(heap, is_worse);
      std::vector<Division> best;
      best.push_back(std::move(heap.back().second));
      heap.pop_back();
      level = divide(std::move(best));
    }
  }

  // Records the nodes, and returns those that have a split.
  std::vector<Division> search(std::vector<OpenNode> nodes) {
    const int64_t count = nodes.size();
    const int workers =
        take_jobs(count, [&](int64_t i, Job& job) { job.search.node = std::move(nodes[i]); });
    std::vector<uint8_t> is_open(count);
    pool_.run(count, workers,
              [&](int64_t i, int worker) { is_open[i] = workers_[worker].open(jobs_[i]); });
    const auto draw = [&](int64_t i, NodeSteps& steps) {
      return is_open[i] ? steps.draw(jobs_[i]) : 0;
    };
    while (share_parts(count, workers, draw, &NodeSteps::scan)) continue;

    std::vector<Division> divisions;
    for (int64_t i = 0; i < count; ++i) {
      Job& job = jobs_[i];
      if (!is_open[i] || !workers_[0].choose(job)) continue;
      divisions.push_back({std::move(job.search.node), std::move(job.split)});
    }
    return divisions;
  }

  // Returns the children that have samples.
  std::vector<OpenNode> divide(std::vector<Division> divisions) {
    const int64_t count = divisions.size();
    const int workers = take_jobs(count, [&](int64_t i, Job& job) {
      job.search.node = std::move(divisions[i].node);
      job.split = std::move(divisions[i].split);
    });
    const auto plan = [&](int64_t i, NodeSteps& steps) { return steps.plan(jobs_[i]); };
    share_parts(count, workers, plan, &NodeSteps::move);

    std::vector<OpenNode> children;
    for (int64_t i = 0; i < count; ++i) {
      for (size_t branch = 0; branch < jobs_[i].search.node.grown->children.size(); ++branch) {
        if (!workers_[0].make_child(jobs_[i], branch, children.emplace_back())) children.pop_back();
      }
    }
    return children;
  }

  // Calls `fill(i, job)` for so many jobs, and returns how many threads they repay.
  int take_jobs(int64_t count, auto fill) {
    if (std::ssize(jobs_) < count) jobs_.resize(count);
    int64_t samples = 0;
    for (int64_t i = 0; i < count; ++i) {
      fill(i, jobs_[i]);
      samples += jobs_[i].search.node.count;
    }
    return std::min<int64_t>(workers_for(samples), workers_.size());
  }

  // `prepare(i, steps)` tells the parts of job i, which the threads then share. Says if there were
  // any.
  bool share_parts(int64_t count, int workers, auto prepare,
                   void (NodeSteps::*take)(Job&, int64_t)) {
    std::vector<int64_t> ends(count);
    pool_.run(count, workers,
              [&](int64_t i, int worker) { ends[i] = prepare(i, workers_[worker]); });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const int64_t parts = count ? ends.back() : 0;
    pool_.run(parts, workers, [&](int64_t task, int worker) {
      const int64_t i = std::ranges::upper_bound(ends, task) - ends.begin();
      (workers_[worker].*take)(jobs_[i], task - (i ? ends[i - 1] : 0));
    });
    return parts > 0;
  }

  int workers_for(double samples) const {
    const int64_t columns = std::min(problem_.options.max_features, problem_.data.width());
    return pool_.workers_for(kCyclesPerCell * samples * (columns + 2));
  }

  const Problem& problem_;
  ThreadPool& pool_;
  const std::unique_ptr<Learner> learner_;
  Samples samples_;
  std::deque<NodeSteps> workers_;
  std::deque<Job> jobs_;
};

}  // namespace

FlatTree grow(const Problem& problem, ThreadPool& pool) { return Grower(problem, pool).grow(); }

}  // namespace fastml::tree
