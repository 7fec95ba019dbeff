// The extremely randomised tree of Geurts, Ernst and Wehenkel: CART, with one random split for each
// column in place of its best.
#include "core/random.h"
#include "tree/learners/cart.h"

namespace fastml::tree {
namespace {

class RandomCart : public Cart {
 public:
  using Cart::Cart;

  void scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const override {
    // Each column has its own stream, so the order of the scans does not matter.
    uint64_t state = search.node.seed ^ uint64_t(split.column + 1) << 32;
    std::vector<Step>& sides = splitter.reordered;
    sides.assign(steps.list.begin(), steps.list.end());
    const int64_t n_left = problem_.data[split.column].is_nominal()
                               ? draw_subset(sides, split, state)
                               : draw_threshold(search.node, steps, sides, split, state);
    const Steps left = steps.with(std::span(sides).first(n_left));
    const Steps right = steps.with(std::span(sides).subspan(n_left));
    const double value = with_plain_scan(search, splitter, [&](const auto& scan) {
      return scan.value_sides(left, right, options_.min_samples_leaf, options_.min_leaf_weight,
                              direction_of(split));
    });
    split.gain = gain_of(search, value);
    if (direction_of(split)) find_middle(search, steps.with(sides), n_left - 1, split, splitter);
  }

  bool scan_order(Search&, const uint32_t*, Split&, Splitter&) const override { return false; }

 private:
  // Each puts the left side's steps first in `sides`, and returns their number.

  static int64_t draw_subset(std::span<Step> sides, Split& split, uint64_t& state) {
    while (split.ranks.empty() || split.ranks.size() == sides.size()) {
      split.ranks.clear();
      uint64_t bits = 0;
      for (size_t i = 0; i < sides.size(); ++i) {
        if (i % 64 == 0) bits = next_random(state);
        if ((bits >> i % 64 & 1) == 0) continue;
        // If no side is empty this is the last draw, and otherwise no step moves.
        std::swap(sides[split.ranks.size()], sides[i]);
        split.ranks.push_back(sides[split.ranks.size()].rank);
      }
    }
    return split.ranks.size();
  }

  int64_t draw_threshold(const OpenNode& node, const Steps& steps, std::span<Step> sides,
                         Split& split, uint64_t& state) const {
    const int64_t n_known = steps.known(problem_.data[split.column]).size();
    const auto value = [&](int64_t i) {
      const auto [rank, row] = steps.ranked_row(i, node);
      return problem_.data.low(split.column, rank, row);
    };
    const double share = (next_random(state) >> 11) * 0x1p-53;
    const double threshold = value(0) + share * (value(n_known - 1) - value(0));
    int64_t last_left = 0;
    for (int64_t first_right = n_known - 1; first_right - last_left > 1;) {
      const int64_t middle = (last_left + first_right) / 2;
      (value(middle) <= threshold ? last_left : first_right) = middle;
    }
    split.drawn_threshold = threshold;
    split.low = steps.ranked_row(last_left, node);
    split.high = steps.ranked_row(last_left + 1, node);
    split.is_missing_left = n_known > 1 && n_known < steps.size() && next_random(state) >> 63;
    if (split.is_missing_left) std::rotate(sides.begin(), sides.end() - 1, sides.end());
    return last_left + 1 + split.is_missing_left;
  }
};

}  // namespace

std::unique_ptr<Learner> make_random_cart(const Problem& problem) {
  return std::make_unique<RandomCart>(problem);
}

}  // namespace fastml::tree
