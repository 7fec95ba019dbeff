#include "tree/examiner.h"

#include <bit>

#include "core/bits.h"

namespace fastml::tree {
namespace {

// With more classes, a bin costs more to scan than its few cases would.
constexpr int64_t kFewClasses = 16;

// The bits in which any case's word differs from the first's.
uint64_t varying_bits(const uint64_t* words, int64_t count) {
  uint64_t varying = 0;
  for (int64_t i = 0; i < count; ++i) varying |= words[i] ^ words[0];
  return varying;
}

}  // namespace

template <class Function>
auto Examiner::with_scan(const Node& node, Function function) {
  const SideContext context = {node.labels(), side_memory_.for_at_least(2 * node.classes.size()),
                               xlogx_};
  const auto run = [&]<class Side>() {
    Scan<Side> scan(problem_, node, context, scores_);
    return function(scan);
  };
  switch (problem_.options.criterion) {
    case Criterion::kGini:
      return node.classes.size() == 2 ? run.template operator()<TwoClassGini>()
                                      : run.template operator()<Gini>();
    case Criterion::kEntropy:
      return run.template operator()<Entropy>();
    case Criterion::kSquaredError:
      return run.template operator()<SquaredError>();
    case Criterion::kPoisson:
      return run.template operator()<Poisson>();
    default:
      return run.template operator()<AbsoluteError>();
  }
}

double Examiner::unsplit_score(const Node& node) {
  return with_scan(node, [](auto& scan) { return scan.unsplit_score(); });
}

void Examiner::examine(const Node& node, std::span<Split> splits) {
  with_scan(node, [&]<class Side>(Scan<Side>& scan) {
    const Column& first = columns_[splits[0].column];
    if (!first.is_binned)
      return scan_entries(scan, {node.entries(first), size_t(node.count)}, splits[0]);

    const uint64_t* words = node.range_of(node.cases->packed[first.place / kBinsPerWord]);
    const uint64_t varying = varying_bits(words, node.count);
    const int64_t classes = node.classes.size();
    Split* by_histogram[kBinsPerWord];
    size_t count = 0;
    for (Split& split : splits) {
      const Column& column = columns_[split.column];
      if (uint8_t(varying >> 8 * (column.place % kBinsPerWord)) == 0) {
        split.is_constant = true;
      } else if (Side::kTakesBins &&
                 (classes <= kFewClasses || 4 * node.count >= classes * column.missing_rank)) {
        by_histogram[count++] = &split;
      } else {
        scan_entries(scan, sort_by_bin(node, column), split);
      }
    }
    if constexpr (Side::kTakesBins) {
      if (count > 0) scan_histograms(scan, node, {by_histogram, count});
    }
  });
}

template <class Side>
void Examiner::scan_entries(Scan<Side>& scan, std::span<const Entry> entries, Split& split) {
  split.is_constant = entries.front().rank == entries.back().rank;
  if (split.is_constant) return;
  const uint32_t missing_rank = columns_[split.column].missing_rank;
  if (problem_.n_categories[split.column] == 0) return scan.numbers(entries, missing_rank, split);
  runs_.clear();
  for (const Entry& entry : entries) {
    if (runs_.empty() || runs_.back().rank != entry.rank) runs_.push_back({entry.rank, 0, &entry});
    ++runs_.back().count;
  }
  scan.template categories<Run>(runs_, missing_rank, split);
}

std::span<const Entry> Examiner::sort_by_bin(const Node& node, const Column& column) {
  const uint8_t* bins = node.bins(column);
  uint32_t places[kMaxBins] = {};
  for (int64_t i = 0; i < node.count; ++i) ++places[bins[i * kBinsPerWord]];
  std::exclusive_scan(places, places + kMaxBins, places, 0u);
  Entry* entries = entries_.for_at_least(node.count);
  for (uint32_t i = 0; i < node.count; ++i) {
    const uint8_t bin = bins[int64_t{i} * kBinsPerWord];
    entries[places[bin]++] = {i, bin};
  }
  return {entries, size_t(node.count)};
}

// With a bin for each value, a histogram loses nothing. Only the bins in use are visited, so that
// small nodes stay cheap.
template <class Side>
void Examiner::scan_histograms(Scan<Side>& scan, const Node& node, std::span<Split*> splits) {
  const Labels labels = node.labels();
  const int64_t sums = labels.targets ? 2 : labels.n_classes;
  // The weights give the number of cases, unless there are real ones.
  const int64_t stride = sums + (labels.weights != nullptr);

  int64_t starts[kBinsPerWord + 1] = {};
  int shifts[kBinsPerWord];
  for (size_t j = 0; j < splits.size(); ++j) {
    const Column& column = columns_[splits[j]->column];
    starts[j + 1] = starts[j] + (column.missing_rank + column.has_missing) * stride;
    shifts[j] = 8 * (column.place % kBinsPerWord);
  }
  if (std::ssize(histograms_) < starts[splits.size()]) histograms_.resize(starts[splits.size()]);
  double* histograms = histograms_.data();
  bool is_used[kBinsPerWord][kMaxBins] = {};

  const uint64_t* words =
      node.range_of(node.cases->packed[columns_[splits[0]->column].place / kBinsPerWord]);
  const auto fill = [&](auto add_case) {
    for (int64_t i = 0, cases = node.count, columns = splits.size(); i < cases; ++i) {
      const uint64_t word = words[i];
      const auto add_to = add_case(i);
#pragma GCC unroll 8
      for (int64_t j = 0; j < kBinsPerWord; ++j) {
        if (j == columns) break;
        const uint8_t rank = word >> shifts[j];
        is_used[j][rank] = true;
        add_to(histograms + starts[j] + rank * stride);
      }
    }
  };
  if (labels.targets) {
    fill([&](int64_t i) {
      return [&, weight = labels.weight(i), target = labels.target(i)](double* bin) {
        bin[0] += weight, bin[1] += weight * target;
        if (labels.weights) ++bin[2];
      };
    });
  } else if (labels.weights) {
    fill([&](int64_t i) {
      return [sums, c = labels.classes[i], weight = labels.weights[i]](double* bin) {
        bin[c] += weight, ++bin[sums];
      };
    });
  } else {
    fill([&](int64_t i) { return [c = labels.classes[i]](double* bin) { ++bin[c]; }; });
  }

  const bool needs_counts = problem_.options.min_leaf_cases > 1;
  const auto count_of = [&](const double* bin) -> uint32_t {
    if (!needs_counts) return 1;
    if (labels.weights) return bin[sums];
    return labels.targets ? bin[0] : std::accumulate(bin, bin + sums, 0.0);
  };
  for (size_t j = 0; j < splits.size(); ++j) {
    Split& split = *splits[j];
    const uint32_t missing_rank = columns_[split.column].missing_rank;
    double* histogram = histograms + starts[j];
    Bin bins[kMaxBins];
    size_t used = 0;
    for (uint32_t first = 0; first <= missing_rank && first < kMaxBins; first += 64) {
      uint64_t mask = 0;
      for (int byte = 0; byte < 8; ++byte) {
        mask |= uint64_t{bits_of(&is_used[j][first + 8 * byte])} << 8 * byte;
      }
      for (; mask; mask &= mask - 1) {
        const uint32_t rank = first + std::countr_zero(mask);
        bins[used++] = {rank, count_of(histogram + rank * stride), histogram + rank * stride};
      }
    }
    if (problem_.n_categories[split.column] == 0) {
      scan.template numbers<Bin>({bins, used}, missing_rank, split);
    } else {
      scan.template categories<Bin>({bins, used}, missing_rank, split);
    }
    if (4 * used > missing_rank) {
      std::fill(histogram, histograms + starts[j + 1], 0);
    } else {
      for (const Bin& bin : std::span(bins, used))
        std::fill_n(histogram + bin.rank * stride, stride, 0);
    }
  }
}

}  // namespace fastml::tree
