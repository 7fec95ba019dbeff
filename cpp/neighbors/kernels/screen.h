// The hot loop, for every tier and kind of word. It scores a tile of rows against a few queries in
// registers and compares the scores there, so only the rare hit is ever written to memory.
#pragma once

#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

inline constexpr int kVectors = Simd::kRowVectors;

[[gnu::always_inline]] inline void record_hits(const Ints (&scores)[kVectors], int64_t first_slot,
                                               Lookup& lookup) {
  const Ints threshold = broadcast(lookup.threshold);
  Ints best = scores[0];
  FASTML_UNROLL for (int v = 1; v < kVectors; ++v) best = scores[v] > best ? scores[v] : best;
  if (!Simd::lanes_above(best, threshold)) [[likely]] {
    return;
  }
  int32_t by_row[kTileRows];
  uint64_t passed = 0;
  FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
    store(scores[v], by_row + v * kLanes);
    passed |= uint64_t{Simd::lanes_above(scores[v], threshold)} << v * kLanes;
  }
  Hit* next = lookup.hits;
  for (; passed; passed &= passed - 1) {
    const int row = std::countr_zero(passed);
    *next++ = {static_cast<uint32_t>(first_slot + row), by_row[row]};
  }
  lookup.hits = next;
}

// With kIsOneRun the scores need not outlive a run, and never leave the registers.
template <class Score, int kQueries, bool kIsOneRun>
void screen_tiles(const Tiles tiles, Lookup* lookups) {
  const int32_t* queries[kQueries];
  FASTML_UNROLL for (int q = 0; q < kQueries; ++q) queries[q] = lookups[q].words;
  const int32_t* words = tiles.words;
  Score scorer;
  scorer.power = tiles.power;

  for (int64_t row = 0; row < tiles.count * kTileRows; row += kTileRows) {
    Ints scores[kQueries][kVectors];
    FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
      const Ints first = Score::first(tiles, row + v * kLanes);
      FASTML_UNROLL for (int q = 0; q < kQueries; ++q) scores[q][v] = first;
    }

    int64_t word = 0, header = tiles.words_per_row;
    do {
      typename Score::Sums sums[kQueries][kVectors];
      FASTML_UNROLL for (int q = 0; q < kQueries; ++q) {
        FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
          sums[q][v] = Score::open(scores[q][v], queries[q] + header);
        }
      }
      int64_t end = tiles.words_per_row;
      if constexpr (!kIsOneRun) end = std::min(end, word + Score::run_words(tiles));
      do {
        Ints rows[kVectors];
        FASTML_UNROLL for (int v = 0; v < kVectors; ++v) rows[v] = load(words + v * kLanes);
        FASTML_UNROLL for (int q = 0; q < kQueries; ++q) {
          const Ints query = broadcast(queries[q][word]);
          FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
            sums[q][v] = scorer.add(sums[q][v], rows[v], query);
          }
        }
        words += kTileRows;
      } while (++word < end);
      FASTML_UNROLL for (int q = 0; q < kQueries; ++q) {
        FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
          scores[q][v] = Score::close(scores[q][v], sums[q][v], queries[q] + header);
        }
      }
      header += 2;
    } while (!kIsOneRun && word < tiles.words_per_row);

    FASTML_UNROLL for (int q = 0; q < kQueries; ++q) {
      record_hits(scores[q], tiles.first_slot + row, lookups[q]);
    }
  }
}

template <class Score, int kQueries = Score::kQueries>
void screen(const Tiles& tiles, Lookup* lookups, int count) {
  for (; count >= kQueries; count -= kQueries, lookups += kQueries) {
    if constexpr (Score::kHasRuns) {
      if (tiles.words_per_row > Score::run_words(tiles)) {
        screen_tiles<Score, kQueries, false>(tiles, lookups);
        continue;
      }
    }
    screen_tiles<Score, kQueries, true>(tiles, lookups);
  }
  if constexpr (kQueries > 1) screen<Score, kQueries - 1>(tiles, lookups, count);
}

}  // namespace fastml::neighbors::FASTML_TIER
