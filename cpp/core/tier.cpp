#include "core/tier.h"

#include <stdexcept>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace fastml {

std::string_view name_of(Tier tier) {
  constexpr std::string_view kNames[] = {"baseline", "avx2", "avxvnni", "avx512", "neon"};
  return kNames[static_cast<int>(tier)];
}

std::vector<Tier> supported_tiers() {
  std::vector<Tier> tiers = {Tier::kBaseline};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    tiers.push_back(Tier::kAvx2);
    // Older compilers have no name for this feature.
    unsigned eax, other;
    if (__get_cpuid_count(7, 1, &eax, &other, &other, &other) && eax >> 4 & 1) {
      tiers.push_back(Tier::kAvxVnni);
    }
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vnni")) {
      tiers.push_back(Tier::kAvx512);
    }
  }
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) tiers.push_back(Tier::kNeon);
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
  tiers.push_back(Tier::kNeon);
#endif
  return tiers;
}

Tier supported_tier_named(std::string_view name) {
  static const std::vector<Tier> tiers = supported_tiers();
  for (Tier tier : tiers) {
    if (name_of(tier) == name) return tier;
  }
  throw std::invalid_argument("this CPU has no tier named " + std::string(name));
}

}  // namespace fastml
