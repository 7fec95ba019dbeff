// The strategy that reranks another library's candidates, and proves its result if it can.
#include "neighbors/quantize/float_query.h"
#include "neighbors/search/cost_model.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 64;

class ProposalCheck : public Strategy {
 public:
  ProposalCheck(Worker& worker, const Proposals& proposals)
      : worker_(worker), proposals_(proposals), floats_(worker.index) {}

  void search(std::span<Query* const> queries, SlotRange slots) override {
    for (Query* query : queries) {
      hits_.clear();
      const int64_t* proposed = proposals_.slots + query->number() * proposals_.count;
      for (int64_t slot : std::span(proposed, proposals_.count)) {
        if (slot >= 0 && slot < slots.end) hits_.push_back({uint32_t(slot), 0});
      }
      query->rerank(hits_);
      const ResultSet& results = query->results();
      if (results.size() < results.goal().k) continue;
      if (!proposals_.floors || std::ssize(hits_) == slots.end || is_proved(*query))
        query->finish();
    }
  }

 private:
  bool is_proved(const Query& query) {
    floats_.prepare(query.point().coordinates(), worker_.workspace);
    return floats_.is_beyond(proposals_.floors[query.number()], query.results().radius());
  }

  Worker& worker_;
  Proposals proposals_;
  FloatQuery floats_;
  std::vector<Hit> hits_;
};

}  // namespace

Round rerank_proposals(const Index& index, Goal, const Proposals& proposals) {
  return {StrategyKind::kProposals,
          {proposals.count * CostModel(index).exact_distance(), kBlock},
          [=](Worker& worker) { return std::make_unique<ProposalCheck>(worker, proposals); }};
}

}  // namespace fastml::neighbors
