#include "neighbors/storage/row_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <iterator>
#include <numeric>
#include <random>
#include <string_view>

#include "neighbors/storage/scramble.h"

namespace fastml::neighbors {
namespace {

struct Hashed {
  uint32_t hash = 0, row = RowOrder::kNone;
};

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

  // Equal rows have one hash, so each thread takes a range of hashes.
  const int workers = pool.workers_for(50.0 * candidates.size());
  std::vector<uint8_t> is_copy(rows.rows);
  pool.run(workers, workers, [&](int64_t part, int worker) {
    std::vector<Hashed> own;
    for (size_t i = 0; i < hashes.size(); ++i) {
      if (uint64_t{hashes[i]} * workers >> 32 == uint64_t(part))
        own.push_back({hashes[i], candidates[i]});
    }
    // Each entry holds the first row of a chain.
    std::vector<Hashed> table(std::bit_ceil(own.size() * 3 / 2 + 1));
    const size_t mask = table.size() - 1;
    // Backwards, so that each row joins its chain at the front.
    for (int64_t i = std::ssize(own) - 1; i >= 0; --i) {
      if (i % 4096 == 0) pool.checkpoint(worker);
      if (i >= 8) __builtin_prefetch(&table[own[i - 8].hash & mask]);
      const auto [hash, row] = own[i];
      size_t place = hash & mask;
      for (; table[place].row != RowOrder::kNone; place = (place + 1) & mask) {
        const Hashed first = table[place];
        if (first.hash == hash &&
            !std::memcmp(rows.row(row), rows.row(first.row), rows.row_bytes())) {
          next_copy[row] = first.row;
          is_copy[first.row] = true;
          break;
        }
      }
      table[place] = own[i];
    }
  });
  std::vector<uint32_t> firsts(candidates.begin(), candidates.end());
  std::erase_if(firsts, [&](uint32_t row) { return is_copy[row]; });
  return firsts;
}

}  // namespace

RowOrder::RowOrder(const MatrixView& rows, std::span<const bool> is_left_out, ThreadPool& pool) {
  std::vector<uint32_t> searched(rows.rows), left_out;
  std::iota(searched.begin(), searched.end(), 0);
  if (!is_left_out.empty()) {
    const auto leaves_out = [&](uint32_t row) { return is_left_out[row]; };
    std::ranges::copy_if(searched, std::back_inserter(left_out), leaves_out);
    std::erase_if(searched, leaves_out);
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

void RowOrder::scramble(ThreadPool& pool) {
  const std::vector<uint32_t> in_order = first_row_;
  pool.run_ranges(searched_slots_, 10, [&](int64_t begin, int64_t end, int) {
    Scramble scramble(searched_slots_, begin);
    for (int64_t slot = begin; slot < end; ++slot) first_row_[slot] = in_order[scramble.next()];
  });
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
