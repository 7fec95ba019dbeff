// Which instruction sets this CPU has. One build holds the kernels of every tier of its
// architecture, and the best one is picked at run time.
#pragma once

#include <string_view>
#include <vector>

namespace fastml {

enum class Tier { kBaseline, kAvx2, kAvxVnni, kAvx512, kNeon };

std::string_view name_of(Tier tier);

// The tiers that this CPU can run, the fastest last.
std::vector<Tier> supported_tiers();

// Throws std::invalid_argument unless this CPU can run the named tier.
Tier supported_tier_named(std::string_view name);

}  // namespace fastml

// Declares a constant that every tier defines in its own namespace, and a function that picks one.
#define FASTML_IN_EACH_TIER(Type, name, function) \
  namespace baseline {                            \
  extern const Type name;                         \
  }                                               \
  namespace avx2 {                                \
  extern const Type name;                         \
  }                                               \
  namespace avxvnni {                             \
  extern const Type name;                         \
  }                                               \
  namespace avx512 {                              \
  extern const Type name;                         \
  }                                               \
  namespace neon {                                \
  extern const Type name;                         \
  }                                               \
  const Type& function([[maybe_unused]] Tier tier) { return FASTML_OF_TIER(name); }

#if defined(__x86_64__)
#define FASTML_OF_TIER(name)                \
  (tier == Tier::kAvx512    ? avx512::name  \
   : tier == Tier::kAvxVnni ? avxvnni::name \
   : tier == Tier::kAvx2    ? avx2::name    \
                            : baseline::name)
#elif defined(__aarch64__)
#define FASTML_OF_TIER(name) (tier == Tier::kNeon ? neon::name : baseline::name)
#else
#define FASTML_OF_TIER(name) baseline::name
#endif
