#include "tree/learners/learner.h"

#include <array>

namespace fastml::tree {

Split* Learner::choose(const OpenNode& node, std::span<Split> splits) const {
  double best = -INFINITY;
  for (const Split& split : splits) best = std::max(best, split.gain);
  for (Split& split : splits) {
    if (split.is_valid() && split.gain >= best - node.tie_tolerance) return &split;
  }
  return nullptr;
}

std::unique_ptr<Learner> make_learner(const Problem& problem) {
  constexpr std::array kMakers = {make_cart, make_random_cart, make_id3, make_c45};
  return kMakers[static_cast<int>(problem.options.learner)](problem);
}

}  // namespace fastml::tree
