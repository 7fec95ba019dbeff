#include "neighbors/storage/row_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <string_view>

#include "neighbors/storage/scramble.h"

namespace fastml::neighbors {
namespace {

uint32_t hash_row(const MatrixView& rows, int64_t row) {
  const std::string_view bytes(reinterpret_cast<const char*>(rows.row(row)), rows.row_bytes());
  return std::hash<std::string_view>()(bytes);
}

// A sample of c * sqrt(n) rows holds about c^2 / 2 equal pairs for each copy that the average row
// has. So repeats that it misses are too few to slow a search.
bool has_many_copies(const MatrixView& rows, std::span<const uint32_t> candidates) {
  std::minstd_rand random;
  std::vector<std::pair<uint32_t, uint32_t>> sample(2 * std::sqrt(candidates.size()));
  for (auto& [hash, row] : sample) {
    row = candidates[random() % candidates.size()];
    hash = hash_row(rows, row);
  }
  std::sort(sample.begin(), sample.end());
  const auto are_copies = [](auto a, auto b) { return a.first == b.first && a.second != b.second; };
  return std::adjacent_find(sample.begin(), sample.end(), are_copies) != sample.end();
}

// Chains equal rows through `next_copy`, and returns the first row of each chain.
std::vector<uint32_t> chain_copies(const MatrixView& rows, std::span<const uint32_t> candidates,
                                   std::span<uint32_t> next_copy, ThreadPool& pool) {
  std::vector<uint32_t> hashes(candidates.size());
  pool.run_ranges(hashes.size(), rows.row_bytes() / 2 + 20, [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i) hashes[i] = hash_row(rows, candidates[i]);
  });

  struct Chain {
    uint32_t hash = 0, first = RowOrder::kNone;
  };
  std::vector<Chain> table(std::bit_ceil(candidates.size() * 3 / 2 + 1));
  std::vector<bool> is_copy(rows.rows);
  const size_t mask = table.size() - 1;
  // Backwards, so that each row joins its chain at the front.
  for (int64_t i = std::ssize(candidates) - 1; i >= 0; --i) {
    if (i % 4096 == 0) pool.checkpoint();
    if (i >= 8) __builtin_prefetch(&table[hashes[i - 8] & mask]);
    const uint32_t row = candidates[i], hash = hashes[i];
    size_t place = hash & mask;
    for (; table[place].first != RowOrder::kNone; place = (place + 1) & mask) {
      const Chain chain = table[place];
      if (chain.hash == hash &&
          !std::memcmp(rows.row(row), rows.row(chain.first), rows.row_bytes())) {
        next_copy[row] = chain.first;
        is_copy[chain.first] = true;
        break;
      }
    }
    table[place] = {hash, row};
  }
  std::vector<uint32_t> firsts(candidates.begin(), candidates.end());
  std::erase_if(firsts, [&](uint32_t row) { return is_copy[row]; });
  return firsts;
}

}  // namespace

RowOrder::RowOrder(const MatrixView& rows, std::span<const bool> is_left_out, ThreadPool& pool) {
  std::vector<uint32_t> searched, left_out;
  searched.reserve(rows.rows);
  for (int64_t row = 0; row < rows.rows; ++row) {
    (!is_left_out.empty() && is_left_out[row] ? left_out : searched).push_back(row);
  }
  searched_rows_ = searched.size();
  if (has_many_copies(rows, searched)) {
    next_copy_.assign(rows.rows, kNone);
    searched = chain_copies(rows, searched, next_copy_, pool);
  }
  searched_slots_ = searched.size();
  first_row_ = std::move(searched);
  first_row_.insert(first_row_.end(), left_out.begin(), left_out.end());
  first_row_.shrink_to_fit();
}

void RowOrder::scramble() {
  const std::vector<uint32_t> in_order = first_row_;
  Scramble scramble(searched_slots_);
  for (uint32_t& row : searched()) row = in_order[scramble.next()];
}

bool RowOrder::is_left_out(uint32_t row) const {
  return std::binary_search(first_row_.begin() + searched_slots_, first_row_.end(), row);
}

std::vector<uint32_t> RowOrder::slot_of_each_row() const {
  std::vector<uint32_t> slot_of(next_copy_.empty() ? slots() : next_copy_.size());
  for (int64_t slot = 0; slot < slots(); ++slot) {
    for (uint32_t row = first_row(slot); row != kNone; row = next_copy(row)) slot_of[row] = slot;
  }
  return slot_of;
}

}  // namespace fastml::neighbors
