// Quinlan's ID3: a branch for each value in the node, of the column that gains the most.
#include "tree/learners/branches.h"

namespace fastml::tree {
namespace {

class Id3 : public Learner {
 public:
  explicit Id3(const Problem& problem) : data_(problem.data), xlogx_(data_.rows()) {}

  bool may_split(const OpenNode&) const override { return true; }

  void prepare(Search& search, Splitter& splitter) const override {
    search.unsplit_value = scan_of(search, splitter).unsplit_value();
  }

  void scan(Search& search, const Steps& steps, Split& split, Splitter& splitter) const override {
    const PlainScan<Entropy> scan = scan_of(search, splitter);
    split.gain = -search.unsplit_value;
    split.ranks.reserve(steps.size());
    for (const Step& step : steps.list) {
      split.gain += scan.sum_of(steps.with({&step, 1})).value();
      split.ranks.push_back(step.rank);
    }
  }

  int64_t branch(const Branching& branching) const override {
    const Column& column = data_[branching.split.column];
    const std::span<const uint32_t> ranks = branching.split.ranks;
    branch_by_rank(branching, column, [&](uint32_t rank) {
      return std::ranges::lower_bound(ranks, rank) - ranks.begin();
    });
    const bool has_missing = ranks.back() == column.missing_rank;
    list_categories(branching, column, ranks.first(ranks.size() - has_missing));
    if (has_missing) branching.node.grown->missing_branch = ranks.size() - 1;
    return ranks.size();
  }

 private:
  PlainScan<Entropy> scan_of(const Search& search, Splitter& splitter) const {
    return {search.node, xlogx_, splitter.plain_scratch};
  }

  const RankedColumns& data_;
  const XLogX xlogx_;
};

}  // namespace

std::unique_ptr<Learner> make_id3(const Problem& problem) { return std::make_unique<Id3>(problem); }

}  // namespace fastml::tree
