#include "neighbors/search/tree_walk.h"

#include <algorithm>
#include <cfloat>

namespace fastml::neighbors {
namespace {

constexpr int64_t kLeavesBetweenCheckpoints = 256;

template <Norm kNorm>
double term_of(double gap) {
  return kNorm == Norm::kL2 ? gap * gap : gap;
}

// Terms only grow on the way down.
template <Norm kNorm>
double with_term(double total, double before, double after) {
  return kNorm == Norm::kMax ? std::max(total, after) : total + (after - before);
}

}  // namespace

TreeWalk::TreeWalk(const Index& index, bool guesses, Hit* hits, ThreadPool& pool, int worker)
    : index_(index),
      tree_(index.tree()),
      scale_(index.quantizer().scale.data()),
      screen_(index.kernels().screen_floats[static_cast<int>(index.metric().norm())]),
      guesses_(guesses),
      hits_(hits),
      pool_(pool),
      worker_(worker),
      terms_(index.dimensions()) {}

void TreeWalk::search(Query& query) {
  query_ = &query;
  point_ = query.point().coordinates();
  Norm norm = index_.metric().norm();
  // A vector's length in a higher power's norm is at most that in a lower one's.
  if (const double p = index_.metric().p; norm == Norm::kPower) {
    norm = p < 1 ? Norm::kL1 : p < 2 ? Norm::kL2 : Norm::kMax;
  }
  norm == Norm::kL2   ? start<Norm::kL2>()
  : norm == Norm::kL1 ? start<Norm::kL1>()
                      : start<Norm::kMax>();
}

template <Norm kNorm>
void TreeWalk::start() {
  double total = 0;
  for (size_t j = 0; j < terms_.size(); ++j) {
    const double gap = std::max(tree_.box().lows[j] - point_[j], point_[j] - tree_.box().highs[j]);
    terms_[j] = term_of<kNorm>(std::max(gap, 0.0) * scale_[j]);
    total = with_term<kNorm>(total, 0, terms_[j]);
  }
  update_limit<kNorm>();
  if (!(total > limit_)) visit<kNorm>(0, tree_.leaves(), total);
}

template <Norm kNorm>
void TreeWalk::update_limit() {
  const double reach = index_.metric().reach(query_->radius()) * index_.quantizer().steps_per_unit;
  limit_ = term_of<kNorm>(reach) + DBL_MIN;
}

template <Norm kNorm>
void TreeWalk::visit(int64_t begin, int64_t end, double total) {
  if (end - begin == 1) {
    if (++leaves_read_ % kLeavesBetweenCheckpoints == 0) pool_.checkpoint(worker_);
    Lookup lookup = query_->lookup(hits_);
    screen_(tree_.tiles(begin), &lookup, 1);
    if (lookup.hits == hits_) return;
    query_->take({hits_, lookup.hits});
    if (query_->tighten(guesses_)) update_limit<kNorm>();
    return;
  }
  const int64_t middle = (begin + end) / 2;
  const auto [low_end, high_start, j] = tree_.node(middle);
  const double above_low = point_[j] - low_end, below_high = high_start - point_[j];
  const bool is_high = above_low > below_high;
  visit<kNorm>(is_high ? middle : begin, is_high ? end : middle, total);

  const double before = terms_[j];
  const double after =
      std::max(before, term_of<kNorm>(std::max(above_low, below_high) * scale_[j]));
  total = with_term<kNorm>(total, before, after);
  if (total > limit_) return;
  terms_[j] = after;
  visit<kNorm>(is_high ? begin : middle, is_high ? middle : end, total);
  terms_[j] = before;
}

}  // namespace fastml::neighbors
