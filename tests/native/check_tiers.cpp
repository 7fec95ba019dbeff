// Checks the kernels without Python, so that they can be cross-compiled and run in an emulator.
// The digest of all results must be the one that every other CPU prints.
#include <cstdio>

#include "checks.h"
#include "core/tier.h"

int main() {
  uint64_t digest = 0;
  if (!check_search(digest) || !check_trees(digest)) return 1;
  std::printf("%s %016llx\n", name_of(fastml::supported_tiers().back()).data(),
              static_cast<unsigned long long>(digest));
}
