#include "neighbors/search/plan.h"

#include <algorithm>

namespace fastml::neighbors {
namespace {

// A block of queries shares one read of the rows. Codes that stay in the cache need little sharing,
// and floats, which are packed anew for each block, need more.
constexpr int64_t kCachedBlock = 30, kCodesBlock = 240, kFloatsBlock = 600, kTreeBlock = 64;
constexpr int64_t kBoxesBlock = 120;
constexpr int64_t kCachedBytes = 400 << 10, kBlockBytes = 32 << 20;

}  // namespace

Plan::Plan(const Index& index, int64_t queries, Goal goal, const Method& method,
           const ThreadPool& pool) {
  const Screen screen = method.screen;
  const int64_t k = goal.usual_count();
  const int64_t slots = index.order().searched_slots(), columns = index.columns();
  const bool reads_codes = screen == Screen::kCodes;
  const bool is_scan = reads_codes || screen == Screen::kFloats || screen == Screen::kNone;
  const double cycles_to_read = is_scan * (reads_codes ? 0.1 : 1.5) * slots * (columns + 4);
  const double cycles_a_query =
      cycles_to_read / (reads_codes ? 5 : 20) + (2 * k + 10) * (columns + 150.0);
  workers = pool.workers_for(cycles_to_read + queries * cycles_a_query);

  int64_t longest = is_scan ? kFloatsBlock : kTreeBlock;
  if (reads_codes) longest = index.codes().bytes() > kCachedBytes ? kCodesBlock : kCachedBlock;
  if (method.projection) longest = kBoxesBlock;
  longest = std::clamp<int64_t>(kBlockBytes / (16 * columns + 64 * k), 1, longest);

  // With few queries, reading the rows is the cost, so the threads share that.
  const bool shares_rows =
      is_scan && !method.projection && 8 * queries < longest * workers && slots > 1000 * k;
  part_length = round_up(divide_up(slots, shares_rows ? workers : 1), index.tile_rows());
  parts = divide_up(slots, part_length);

  // Blocks of one length, as many for each thread.
  blocks = round_up(divide_up(queries, longest), shares_rows ? 1 : workers);
  block_length = divide_up(queries, blocks);
  blocks = divide_up(queries, block_length);
}

}  // namespace fastml::neighbors
