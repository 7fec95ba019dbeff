// For loops that filter without a branch. A load must wait for any earlier store whose address is
// still unknown, so loads come in batches, ahead of the stores.
#pragma once

#include <cstdint>

namespace fastml {

// Keeps a value in a register. The compiler then leaves a loop of look-ups scalar, which is quicker
// than the gathers that it would emulate.
[[gnu::always_inline]] inline uint64_t opaque(uint64_t value) {
  asm("" : "+r"(value));
  return value;
}

// Calls put(load(i)) for each i in order. A value is 64 bits.
[[gnu::always_inline]] inline void load_then_put(int64_t count, auto load, auto put) {
  constexpr int kBatch = 8;
  int64_t i = 0;
  for (; i + kBatch <= count; i += kBatch) {
    uint64_t batch[kBatch];
    for (int j = 0; j < kBatch; ++j) batch[j] = opaque(load(i + j));
    for (uint64_t value : batch) put(value);
  }
  for (; i < count; ++i) put(load(i));
}

}  // namespace fastml
