// The strategy for a lone query on codes that lie row by row: a second look at every row costs
// less than putting the rows in tiles for a screen.
#include <algorithm>

#include "neighbors/search/cost_model.h"
#include "neighbors/search/strategy.h"

namespace fastml::neighbors {
namespace {

// Stretches start short, since a wide radius passes all of their rows, and grow for as long as
// they fit the cache.
constexpr int64_t kFirstRows = 256, kMaxBytes = 1 << 20;
constexpr int64_t kBlock = 30;

class SecondLook : public Strategy {
 public:
  explicit SecondLook(Worker& worker) : worker_(worker) {}

  void search(std::span<Query* const> queries, SlotRange slots) override {
    const int64_t longest = divide_up(kMaxBytes, worker_.index.dimensions());
    for (int64_t slot = slots.begin; slot < slots.end; slot += hits_.size()) {
      const int64_t length = std::max(kFirstRows, 4 * (slot - slots.begin));
      list_slots(slot, std::min({length, longest, slots.end - slot}));
      for (Query* query : queries) query->rerank(hits_);
      worker_.checkpoint();
    }
    for (Query* query : queries) query->finish();
  }

 private:
  // Rows that are read together come from separate runs, each of which the CPU then prefetches.
  void list_slots(int64_t first, int64_t count) {
    hits_.resize(count);
    const int64_t run = count / kProductRows;
    for (int64_t i = 0; i < count; ++i) {
      const bool is_in_run = i < run * kProductRows;
      hits_[i].slot = first + (is_in_run ? i % kProductRows * run + i / kProductRows : i);
    }
  }

  Worker& worker_;
  std::vector<Hit> hits_;
};

}  // namespace

Round look_at_every_row(const Index& index, Goal) {
  const double cycles = CostModel(index).fetch_codes();
  return {StrategyKind::kSecondLook, {cycles, kBlock, cycles}, [](Worker& worker) {
            return std::make_unique<SecondLook>(worker);
          }};
}

}  // namespace fastml::neighbors
