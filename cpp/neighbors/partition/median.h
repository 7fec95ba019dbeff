// std::nth_element for a partition, without a branch on any single key.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

namespace fastml::neighbors {

template <class T>
struct Keyed {
  T key;
  uint32_t row;
};

// Moves the entries that pass the test to the front, and returns their number. Each is written to
// both sides, of which one advances.
template <class T>
int64_t move_to_front(std::span<Keyed<T>> entries, Keyed<T>* spare, auto passes) {
  const int64_t size = entries.size();
  int64_t count = 0, done = 0;
  const auto put = [&](Keyed<T> entry) {
    entries[count] = entry;
    spare[done++ - count] = entry;
    count += passes(entry.key);
  };
  // Loads come in batches, ahead of the stores whose addresses they would otherwise wait for.
  while (done + 4 <= size) {
    const Keyed<T> a = entries[done], b = entries[done + 1], c = entries[done + 2],
                   d = entries[done + 3];
    for (Keyed<T> entry : {a, b, c, d}) put(entry);
  }
  while (done < size) put(entries[done]);
  std::copy_n(spare, size - count, &entries[0] + count);
  return count;
}

// `spare` has room for as many entries.
template <class T>
void put_nth_in_place(std::span<Keyed<T>> entries, int64_t n, Keyed<T>* spare) {
  const auto by_key = [](Keyed<T> a, Keyed<T> b) { return a.key < b.key; };
  // The limit on rounds hands a pattern that defeats the pivots to the library.
  for (int rounds = 3 * std::bit_width(entries.size()); entries.size() > 3 && rounds > 0;
       --rounds) {
    const int64_t size = entries.size();
    T pivot;
    if (size < 256) {
      const T a = entries[size / 4].key, b = entries[size / 2].key, c = entries[3 * size / 4].key;
      pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    } else {
      // A sample's quantile, shifted so that the n-th most likely lies in the smaller part.
      T sample[255];
      const int64_t count = std::min<int64_t>(std::sqrt(size), 255), stride = size / count;
      for (int64_t i = 0; i < count; ++i) sample[i] = entries[i * stride].key;
      const int64_t shift = std::sqrt(count) * (0.5 - double(n) / size) * 2;
      const int64_t rank = std::clamp<int64_t>(n * count / size + shift, 0, count - 1);
      std::nth_element(sample, sample + rank, sample + count);
      pivot = sample[rank];
    }
    int64_t below = move_to_front(entries, spare, [=](T key) { return key < pivot; });
    if (below == 0) {
      below = move_to_front(entries, spare, [=](T key) { return key <= pivot; });
      if (n < below) return;
    }
    entries = n < below ? entries.first(below) : entries.subspan(below);
    n -= n < below ? 0 : below;
  }
  std::nth_element(entries.begin(), entries.begin() + n, entries.end(), by_key);
}

}  // namespace fastml::neighbors
