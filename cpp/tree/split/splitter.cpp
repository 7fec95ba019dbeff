#include "tree/split/splitter.h"

#include "core/batches.h"

namespace fastml::tree {
namespace {

// With more samples than this for each bin, looking at every bin costs less than marking them.
constexpr int64_t kSamplesPerDenseBin = 6;
// A sample costs as much to sort as this many sums of a bin cost to scan, or marks to search.
constexpr int64_t kSumsPerSample = 4, kMarksPerSample = 512;
constexpr int64_t kMaxHistogramSums = 1 << 22;

}  // namespace

void SampleSorter::sort(std::span<const uint32_t> rows, const Column& column, uint32_t* order) {
  const int64_t count = rows.size();
  Keyed* keyed = keyed_.for_at_least(count);
  for (int64_t i = 0; i < count; ++i) keyed[i] = {uint32_t(i), column.rank(rows[i])};
  if (column.n_ranks() > 2 * count) {
    keyed = sort_by_key(keyed, spare_.for_at_least(count), count, std::bit_width(column.n_ranks()));
    for (int64_t i = 0; i < count; ++i) order[i] = keyed[i].index;
    return;
  }
  places_.assign(column.n_ranks(), 0);
  uint32_t* places = places_.data();
  for_each_keyed(keyed, count, [=](Keyed each) { ++places[each.key]; });
  std::exclusive_scan(places_.begin(), places_.end(), places, 0u);
  for_each_keyed(keyed, count, [=](Keyed each) { order[places[each.key]++] = each.index; });
}

bool Splitter::suits_histogram(const OpenNode& node, const Column& column) const {
  if (problem_.options.criterion == Criterion::kAbsoluteError) return false;
  if (!column.is_narrow() &&
      (!column.is_nominal() || column.n_ranks() > kMarksPerSample * node.count)) {
    return false;
  }
  const int64_t sums = node.labels.n_sums * int64_t{column.n_ranks()};
  return node.labels.n_sums * std::max<int64_t>(column.n_ranks(), kBinsApart) <=
             kMaxHistogramSums &&
         (node.labels.n_sums <= kMaxScanSums || sums <= kSumsPerSample * node.count);
}

int64_t Splitter::footprint(const OpenNode& node, const Column& column) {
  const int64_t bin_bytes = padded_sums(node.labels.n_sums) * sizeof(double);
  return std::min(column.n_ranks() * bin_bytes, node.count * std::max(bin_bytes, kCacheLine));
}

template <class Rank>
void Splitter::lay_out(const OpenNode& node, std::span<Split* const> splits, Histograms<Rank>& all,
                       Histogram* each) {
  const int64_t stride = padded_sums(node.labels.n_sums);
  int64_t n_ranks = 0;
  for (size_t j = 0; j < splits.size(); ++j) {
    n_ranks += each[j].n_bins = problem_.data[splits[j]->column].n_ranks();
  }
  const int64_t n_bins =
      (splits.size() - 1) * kBinsApart + round_up(each[splits.size() - 1].n_bins, 64);
  if (sums_.size() < n_bins * stride) {
    sums_ = Buffer<double>(n_bins * stride);
    std::fill_n(sums_.data(), sums_.size(), 0);
  }
  if (std::ssize(marks_) < n_bins) {
    marks_.resize(n_bins);
    counts_.resize(problem_.options.min_samples_leaf > 1 ? n_bins : 0);
  }
  const bool is_dense = node.count * std::ssize(splits) >= kSamplesPerDenseBin * n_ranks &&
                        node.labels.n_outputs == 1 && stride <= kMaxScanSums;
  all.labels = node.labels;
  all.rows = node.rows();
  all.n_columns = splits.size();
  all.sums = sums_.data();
  all.counts = counts_.empty() ? nullptr : counts_.data();
  all.marks = is_dense ? nullptr : marks_.data();
  for (size_t j = 0; j < splits.size(); ++j) {
    const int64_t first = j * kBinsApart;
    each[j] = {all.sums + first * stride, all.counts ? all.counts + first : nullptr,
               all.marks ? all.marks + first : nullptr, each[j].n_bins, stride};
  }
}

void Splitter::fill_histograms(const OpenNode& node, std::span<Split* const> splits,
                               Histogram* each) {
  const RankedColumns& data = problem_.data;
  if (const Column& column = data[splits[0]->column]; !column.is_narrow()) {
    Histograms<uint32_t> wide;
    lay_out(node, splits, wide, each);
    wide.ranks[0] = column.ranks.data();
    wide.row_stride = 1;
    return problem_.kernels.fill_wide(wide);
  }
  Histograms<uint8_t> narrow;
  lay_out(node, splits, narrow, each);
  for (size_t j = 0; j < splits.size(); ++j) {
    const NarrowRanks ranks = data.narrow_ranks(splits[j]->column, node.count);
    narrow.ranks[j] = ranks.first;
    narrow.row_stride = ranks.row_stride;
  }
  problem_.kernels.fill_narrow(narrow);
}

const uint32_t* Splitter::order_of(const OpenNode& node, const Column& column) {
  if (const uint32_t* inherited = node.order(column)) return inherited;
  uint32_t* order = order_.for_at_least(node.count);
  sorter.sort(node.rows(), column, order);
  return order;
}

Steps Splitter::steps_of(const OpenNode& node, const Column& column, const uint32_t* order) {
  Step* steps = steps_.for_at_least(std::min<int64_t>(node.count, column.n_ranks()) + 1);
  const uint32_t* rows = node.rows().data();
  int64_t count = 0;
  uint32_t last = UINT32_MAX;
  const auto ranked = [&](int64_t i) { return uint64_t(i) << 32 | column.rank(rows[order[i]]); };
  load_then_put(node.count, ranked, [&](uint64_t both) {
    const uint32_t rank = both;
    steps[count] = {rank, 0, uint32_t(both >> 32)};
    count += rank != std::exchange(last, rank);
  });
  steps[count].first = node.count;
  for (int64_t i = 0; i < count; ++i) steps[i].count = steps[i + 1].first - steps[i].first;
  return {{steps, size_t(count)}, nullptr, order};
}

}  // namespace fastml::tree
