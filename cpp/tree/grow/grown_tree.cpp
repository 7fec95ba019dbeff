#include "tree/grow/grown_tree.h"

namespace fastml::tree {

FlatTree::FlatTree(const GrownNode& root) {
  constexpr size_t kAhead = 8;
  std::vector<const GrownNode*> nodes = {&root};
  for (size_t i = 0; i < nodes.size(); ++i) {
    __builtin_prefetch(nodes[std::min(i + 2 * kAhead, nodes.size() - 1)]);
    __builtin_prefetch(nodes[std::min(i + kAhead, nodes.size() - 1)]->totals.data());
    const GrownNode& node = *nodes[i];
    n_children.push_back(node.children.size());
    count.push_back(node.count);
    n_totals.push_back(node.totals.size());
    weight.push_back(node.weight);
    impurity.push_back(node.impurity);
    for (const Total& total : node.totals) {
      total_columns.push_back(total.column);
      total_values.push_back(total.value);
    }
    if (node.children.empty()) continue;
    for (const GrownNode& child : node.children) nodes.push_back(&child);
    column.push_back(node.column);
    threshold.push_back(node.threshold);
    missing_branch.push_back(node.missing_branch == kHeavier
                                 ? heavier_of_two(node.children[1].weight, node.weight)
                                 : node.missing_branch);
    unseen_branch.push_back(node.unseen_branch);
    n_listed.push_back(node.listed.size());
    listed.insert(listed.end(), node.listed.begin(), node.listed.end());
  }
}

}  // namespace fastml::tree
