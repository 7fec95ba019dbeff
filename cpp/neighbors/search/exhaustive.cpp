// The strategy with no screen: every row gets its exact distance. It finishes any query, and the
// others are tested against it.
#include <algorithm>

#include "neighbors/search/cost_model.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

constexpr int64_t kBlock = 600, kChunkValues = 128 << 10, kMaxChunkRows = 4096;

class Exhaustive : public Strategy {
 public:
  explicit Exhaustive(Worker& worker) : worker_(worker) {}

  void search(std::span<Query* const> queries, SlotRange slots) override {
    const int64_t length =
        std::min(divide_up(kChunkValues, worker_.index.columns()), kMaxChunkRows);
    for (int64_t first = slots.begin; first < slots.end; first += length) {
      chunk_.resize(std::min(length, slots.end - first));
      for (size_t i = 0; i < chunk_.size(); ++i) chunk_[i].slot = first + i;
      for (Query* query : queries) query->rerank_all(chunk_);
      worker_.checkpoint();
    }
    for (Query* query : queries) query->finish();
  }

 private:
  Worker& worker_;
  std::vector<Hit> chunk_;
};

}  // namespace

Round measure_all(const Index& index, Goal) {
  const double cycles = index.order().searched_slots() * CostModel(index).exact_distance() / 4;
  return {StrategyKind::kExhaustive, {cycles, kBlock, cycles}, [](Worker& worker) {
            return std::make_unique<Exhaustive>(worker);
          }};
}

}  // namespace fastml::neighbors
