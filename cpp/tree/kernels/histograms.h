// With a bin for each rank, a histogram loses nothing. Only the bins in use are listed and cleared,
// so that a node of five samples costs five steps.
#pragma once

#include "tree/kernels/sums.h"

namespace fastml::tree::FASTML_TIER {

// `adder(i)` gives a function that adds sample i to a bin's sums.
//
// A load may wait for every earlier store whose address is unknown. So the ranks of many samples
// are fetched first, and their waits for memory overlap.
template <int kColumns, bool kMarks, class Rank>
void fill_columns(const Histograms<Rank>& histograms, auto adder) {
  if constexpr (kColumns > 1) {
    if (histograms.n_columns < kColumns)
      return fill_columns<kColumns - 1, kMarks>(histograms, adder);
  }
  constexpr int64_t kChunk = 128;
  const int64_t stride = padded_sums(histograms.labels.n_sums), count = histograms.rows.size();
  const int64_t row_stride = histograms.row_stride;
  const Rank* columns[kColumns];
  std::copy_n(histograms.ranks, kColumns, columns);
  double* const sums = histograms.sums;
  uint8_t* const marks = histograms.marks;
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t size = std::min(kChunk, count - first);
    const uint32_t* rows = &histograms.rows[first];
    Rank ranks[kColumns][kChunk];
    for (int64_t i = 0; i < size; ++i) {
      const int64_t offset = opaque(rows[i] * row_stride);
      FASTML_UNROLL for (int j = 0; j < kColumns; ++j) ranks[j][i] = columns[j][offset];
    }
    for (int64_t i = 0; i < size; ++i) {
      const auto add_to = adder(first + i);
      uint64_t bins[kColumns];
      FASTML_UNROLL for (int j = 0; j < kColumns; ++j) bins[j] = opaque(ranks[j][i]);
      FASTML_UNROLL for (int j = 0; j < kColumns; ++j) {
        if (kMarks) marks[j * kBinsApart + bins[j]] = kMark;
        add_to(sums + (j * kBinsApart + bins[j]) * stride);
      }
    }
    for (int j = 0; histograms.counts && j < kColumns; ++j) {
      for (Rank rank : std::span(ranks[j], size)) ++histograms.counts[j * kBinsApart + rank];
    }
  }
}

template <class Rank>
void fill_histograms(const Histograms<Rank>& histograms) {
  constexpr int kColumns = sizeof(Rank) == 1 ? kMaxHistograms : 1;
  const Labels labels = histograms.labels;
  const auto fill = [&](auto adder) {
    histograms.marks ? fill_columns<kColumns, true>(histograms, adder)
                     : fill_columns<kColumns, false>(histograms, adder);
  };
  if (labels.n_outputs > 1) {
    fill_columns<kColumns, true>(
        histograms, [&](int64_t i) { return [&, i](double* bin) { labels.add_to(bin, i); }; });
  } else if (labels.targets) {
    fill([labels, centre = labels.centres[0]](int64_t i) {
      const double weight = labels.weight(i);
      const Sums<2> sample = pair_of(weight, weight * (labels.targets[i] - centre));
      return [sample](double* bin) { (Sums<2>::at(bin) + sample).write(bin); };
    });
  } else {
    fill([labels](int64_t i) {
      return [c = labels.classes[i], weight = labels.weight(i)](double* bin) { bin[c] += weight; };
    });
  }
}

// Reads 64 marks as bits, and clears them.
template <class Isa = Simd>
uint64_t take_marks(uint8_t* marks) {
  uint64_t bits = 0;
  if constexpr (requires { Isa::negative_bytes(Bytes{}); }) {
    FASTML_UNROLL for (size_t i = 0; i < 64; i += sizeof(Bytes)) {
      bits |= Isa::negative_bytes(load<Bytes>(marks + i)) << i;
    }
  } else {
    FASTML_UNROLL for (int i = 0; i < 64; i += 8) {
      const uint64_t flags = load<uint64_t>(marks + i) & 0x0101010101010101;
      bits |= uint64_t{bits_of(&flags)} << i;
    }
  }
  std::memset(marks, 0, 64);
  return bits;
}

inline int64_t list_steps(const Histogram& histogram, Step* steps) {
  const auto [sums, counts, marks, n_bins, stride] = histogram;
  Step* next = steps;
  for (int64_t first = 0; first < n_bins; first += 64) {
    uint64_t used = marks ? take_marks(marks + first) : with_width(stride, [&]<int kWidth>() {
      uint64_t bits = 0;
      for (int64_t bin = std::min(first + 64, histogram.n_bins) - 1; bin >= first; --bin) {
        const auto own = Sums<kWidth>::at(histogram.sums + bin * kWidth);
        bits = 2 * bits + ((kWidth == 2 ? own.magnitudes() : own).total() > 0);
      }
      return bits;
    });
    for (; used; used &= used - 1) {
      const uint32_t rank = first + std::countr_zero(used);
      *next++ = {rank, 1, uint32_t(rank * stride)};
    }
  }
  if (counts) {
    for (Step& step : std::span(steps, next)) step.count = std::exchange(counts[step.rank], 0);
  }
  return next - steps;
}

inline void clear_sums(std::span<const Step> steps, int64_t stride, double* sums) {
  if (stride < 2 || stride > kMaxScanSums) {
    for (const Step& step : steps) std::fill_n(sums + step.first, stride, 0);
    return;
  }
  with_width(stride, [=]<int kWidth>() {
    for (const Step& step : steps) Sums<kWidth>{}.write(sums + step.first);
  });
}

}  // namespace fastml::tree::FASTML_TIER
