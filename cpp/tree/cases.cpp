#include "tree/cases.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace fastml::tree {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63, kMissingKey = UINT64_MAX;

// Keys order as the values do. Adding 0.0 makes -0.0 equal to it.
uint64_t key_of(double value) {
  const uint64_t bits = std::bit_cast<uint64_t>(value + 0.0);
  return std::isnan(value) ? kMissingKey : bits ^ (uint64_t(int64_t(bits) >> 63) | kSign);
}

double value_of(uint64_t key) {
  const double value = std::bit_cast<double>(key & kSign ? key ^ kSign : ~key);
  if (std::abs(value) > kLargestValue) throw BadValue();
  return value;
}

// Numbers a column's values in the order that they appear, until there are too many.
class BinFinder {
 public:
  // Bins that hold under two cases each would cost more than they save.
  explicit BinFinder(int64_t rows) : most_(std::clamp<int64_t>(rows / 2, 8, kMaxBins)) {}

  bool has_overflowed() const { return count_ > most_; }

  uint8_t bin_of(double value) {
    const uint64_t bits = std::bit_cast<uint64_t>(value), wanted = ~bits;
    for (size_t slot = bits * 0x9E3779B97F4A7C15 >> 54;; slot = (slot + 1) % kSlots) {
      if (inverted_bits_[slot] == wanted && wanted != 0) return bins_[slot];
      if (inverted_bits_[slot] != 0) continue;
      // NaN and zero have several spellings, which share a bin.
      const uint64_t key = key_of(value);
      const int bin = std::find(keys_.begin(), keys_.begin() + count_, key) - keys_.begin();
      if (bin == count_) keys_[count_++] = key;
      if (++spellings_ < kSlots / 2) inverted_bits_[slot] = wanted, bins_[slot] = bin;
      return bin;
    }
  }

  // Describes the column, and turns its bins into ranks.
  void finish(Column& column, Buffer<uint8_t>& bins) const {
    std::vector<uint64_t> keys(keys_.begin(), keys_.begin() + count_);
    std::sort(keys.begin(), keys.end());
    std::array<uint8_t, kMaxBins> rank_of;
    for (int bin = 0; bin < count_; ++bin) {
      rank_of[bin] = std::lower_bound(keys.begin(), keys.end(), keys_[bin]) - keys.begin();
    }
    for (uint8_t& bin : std::span(bins.data(), bins.size())) bin = rank_of[bin];
    column.is_binned = true;
    column.has_missing = keys.back() == kMissingKey;
    column.missing_rank = count_ - column.has_missing;
    for (uint64_t key : std::span(keys).first(column.missing_rank)) {
      column.values.push_back(value_of(key));
    }
  }

 private:
  static constexpr int kSlots = 1024;
  std::array<uint64_t, kSlots> inverted_bits_ = {};
  std::array<uint8_t, kSlots> bins_;
  std::array<uint64_t, kMaxBins + 1> keys_;
  int most_, count_ = 0;
  int64_t spellings_ = 0;
};

// Neighbouring columns are read together, a band of rows at a time, to share their cache lines.
void find_bins(const Problem& problem, int64_t first, std::span<Column> columns,
               std::span<Buffer<uint8_t>> bins) {
  constexpr int64_t kBand = 256;
  const MatrixView& cells = problem.cells;
  std::vector<BinFinder> finders(columns.size(), BinFinder(cells.rows));
  for (auto& column_bins : bins) column_bins = Buffer<uint8_t>(cells.rows);
  for (int64_t begin = 0; begin < cells.rows; begin += kBand) {
    for (size_t j = 0; j < columns.size(); ++j) {
      BinFinder& finder = finders[j];
      uint8_t* out = bins[j].data();
      const std::byte* base = cells.data + (first + j) * cells.column_stride;
      const int64_t end = std::min(begin + kBand, cells.rows), stride = cells.row_stride;
      with_type(cells.element, [&](auto zero) {
        for (int64_t row = begin; row < end && !finder.has_overflowed(); ++row) {
          out[row] = finder.bin_of(*reinterpret_cast<const decltype(zero)*>(base + row * stride));
        }
      });
    }
  }
  for (size_t j = 0; j < columns.size(); ++j) {
    if (finders[j].has_overflowed()) {
      bins[j] = {};
    } else {
      finders[j].finish(columns[j], bins[j]);
    }
  }
}

// A stable sort on `rank`, which leaves the result in `to`.
template <int kBits, int kPasses>
void radix_sort(Entry* from, Entry* to, int64_t count) {
  static_assert(kPasses % 2 == 1);
  constexpr int kDigits = 1 << kBits;
  const auto digit = [](Entry entry, int pass) {
    return entry.rank >> pass * kBits & (kDigits - 1);
  };
  uint32_t places[kPasses][kDigits] = {};
  for (Entry entry : std::span(from, count)) {
    for (int pass = 0; pass < kPasses; ++pass) ++places[pass][digit(entry, pass)];
  }
  for (int pass = 0; pass < kPasses; ++pass, std::swap(from, to)) {
    std::exclusive_scan(places[pass], places[pass] + kDigits, places[pass], 0u);
    for (Entry entry : std::span(from, count)) to[places[pass][digit(entry, pass)]++] = entry;
  }
}

// Sorts on the keys' leading 32 bits, then sorts each run of ties on whole keys.
Buffer<Entry> sort_column(const Problem& problem, int64_t j, Column& column, Buffer<uint64_t>& keys,
                          Buffer<Entry>& spare) {
  const int64_t rows = problem.cells.rows;
  uint64_t lowest = kMissingKey, highest = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t key = keys[row] = key_of(problem.cell(row, j));
    lowest = std::min(lowest, key);
    highest = std::max(highest, key == kMissingKey ? 0 : key);
  }
  value_of(lowest), value_of(highest);
  const int shift = std::max(0, static_cast<int>(std::bit_width(highest - lowest)) - 32);
  for (int64_t row = 0; row < rows; ++row) {
    spare[row] = {uint32_t(row),
                  uint32_t(std::min<uint64_t>((keys[row] - lowest) >> shift, UINT32_MAX))};
    if (keys[row] == kMissingKey) spare[row].rank = UINT32_MAX;
  }
  Buffer<Entry> entries(rows);
  (rows < 1000 ? radix_sort<7, 5> : radix_sort<11, 3>)(spare.data(), entries.data(), rows);

  const bool keeps_values = problem.options.learner == Learner::kC45 || problem.n_categories[j] > 0;
  const auto by_key = [&](Entry a, Entry b) { return keys[a.index] < keys[b.index]; };
  uint32_t ranks = 0;
  for (Entry *run = entries.data(), *last = run + rows, *end; run < last; run = end) {
    for (end = run + 1; end < last && end->rank == run->rank;) ++end;
    if (!std::is_sorted(run, end, by_key)) std::stable_sort(run, end, by_key);
    for (Entry* entry = run; entry < end; ++entry) {
      if (entry == run || by_key(entry[-1], *entry)) {
        ++ranks;
        if (keeps_values) column.values.push_back(value_of(keys[entry->index]));
      }
      entry->rank = ranks - 1;
    }
  }
  column.has_missing = keys[entries[rows - 1].index] == kMissingKey;
  column.missing_rank = ranks - column.has_missing;
  if (keeps_values) column.values.resize(column.missing_rank);
  return entries;
}

template <class T>
Buffer<T> copy_of(std::span<const T> values) {
  Buffer<T> copy(values.size());
  std::copy(values.begin(), values.end(), copy.data());
  return copy;
}

}  // namespace

RankedData rank_columns(const Problem& problem, ThreadPool& pool) {
  const int64_t rows = problem.cells.rows, width = problem.cells.columns;
  std::vector<Column> columns(width);
  std::vector<Buffer<uint8_t>> bins(width);
  const int workers = pool.workers_for(10.0 * rows * width);
  const int64_t group = std::min<int64_t>(16, divide_up(width, workers));
  pool.run(divide_up(width, group), workers, [&](int64_t task, int) {
    const int64_t first = task * group, count = std::min(group, width - first);
    find_bins(problem, first, std::span(columns).subspan(first, count),
              std::span(bins).subspan(first, count));
  });

  std::vector<int64_t> binned, sorted;
  for (int64_t j = 0; j < width; ++j) {
    auto& kind = columns[j].is_binned ? binned : sorted;
    columns[j].place = kind.size();
    kind.push_back(j);
  }

  auto cases = std::make_shared<Cases>();
  cases->packed.resize(divide_up(binned.size(), kBinsPerWord));
  pool.run(cases->packed.size(), pool.workers_for(1.0 * rows * binned.size()), [&](int64_t w, int) {
    Buffer<uint64_t> words(rows);
    std::fill_n(words.data(), rows, 0);
    for (int64_t byte = 0; byte < kBinsPerWord && w * kBinsPerWord + byte < std::ssize(binned);
         ++byte) {
      const Buffer<uint8_t> ranks = std::move(bins[binned[w * kBinsPerWord + byte]]);
      for (int64_t row = 0; row < rows; ++row) words[row] |= uint64_t{ranks[row]} << 8 * byte;
    }
    cases->packed[w] = std::move(words);
  });

  // Each sorter needs room for two columns, so their number is held down on large data.
  const int sorters = std::min<int64_t>(pool.workers_for(50.0 * rows * sorted.size()),
                                        rows < 1'000'000 ? INT32_MAX : 2 + width / 8);
  std::vector<Buffer<uint64_t>> keys(sorters);
  std::vector<Buffer<Entry>> spares(sorters);
  cases->sorted.resize(sorted.size());
  pool.run(sorted.size(), sorters, [&](int64_t i, int worker) {
    if (keys[worker].empty())
      keys[worker] = Buffer<uint64_t>(rows), spares[worker] = Buffer<Entry>(rows);
    cases->sorted[i] =
        sort_column(problem, sorted[i], columns[sorted[i]], keys[worker], spares[worker]);
  });

  cases->rows = Buffer<uint32_t>(rows);
  std::iota(cases->rows.data(), cases->rows.data() + rows, 0u);
  cases->labels = copy_of(problem.labels);
  cases->targets = copy_of(problem.targets);
  cases->weights = copy_of(problem.weights);
  return {std::move(columns), std::move(cases)};
}

}  // namespace fastml::tree
