// The strategy that walks the tree of boxes with a packet of queries at a time, for dense queries
// in few dimensions. It leaves a query unfinished if the next row is too near to be told from the
// k-th.
#include <algorithm>

#include "neighbors/partition/tree_bound.h"
#include "neighbors/search/cost_model.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 64;

class PacketSearch : public Strategy {
 public:
  explicit PacketSearch(Worker& worker)
      : worker_(worker),
        index_(worker.index),
        kernels_(index_.kernels().tree),
        tree_queries_(kernels_.packet_size,
                      TreeQuery(index_.metric(), index_.quantizer(), index_.kernels())) {}

  void search(std::span<Query* const> queries, SlotRange) override {
    while (!queries.empty()) {
      const size_t size = std::min<size_t>(kernels_.packet_size, queries.size());
      search_packet(queries.first(size));
      queries = queries.subspan(size);
    }
  }

 private:
  void search_packet(std::span<Query* const> queries) {
    packet_.size = queries.size();
    packet_.wanted = queries[0]->results().wanted();
    for (int lane = 0; lane < kernels_.packet_size; ++lane) {
      const int i = std::min(lane, packet_.size - 1);
      if (i == lane) tree_queries_[i].prepare(queries[i]->point().coordinates());
      const std::span<const double> steps = tree_queries_[i].steps();
      for (size_t j = 0; j < steps.size(); ++j) packet_.points[j][lane] = steps[j];
    }
    WalkCounts counts;
    kernels_.walk_packet[static_cast<int>(index_.quantizer().norm)](index_.tree().root(), packet_,
                                                                    counts);
    worker_.statistics.rows_screened += counts.rows;
    for (int i = 0; i < packet_.size; ++i) {
      if (!(packet_.floors[i] > 0)) continue;
      queries[i]->rerank({packet_.hits[i], size_t(packet_.wanted)});
      const float limit = tree_queries_[i].limit(queries[i]->results().radius());
      if (packet_.floors[i] > limit) queries[i]->finish();
    }
  }

  Worker& worker_;
  const Index& index_;
  const TreeKernels& kernels_;
  std::vector<TreeQuery> tree_queries_;
  QueryPacket packet_ = {};
};

}  // namespace

bool suits_packets(const Index& index, Goal goal) {
  return index.kernels().tree.walk_packet[static_cast<int>(index.quantizer().norm)] &&
         index.dimensions() <= kMaxPacketDimensions && goal.k < kMaxPacketNeighbors;
}

Round walk_in_packets(const Index& index, Goal goal) {
  return {StrategyKind::kPackets,
          {CostModel(index).tree_search(goal.k) / 2, kBlock},
          [](Worker& worker) { return std::make_unique<PacketSearch>(worker); }};
}

}  // namespace fastml::neighbors
