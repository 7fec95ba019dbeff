// Which instruction sets this CPU has. One build holds the kernels of every tier of its
// architecture, and the best one is picked at run time.
#pragma once

#include <string_view>
#include <vector>

namespace fastml {

enum class Tier { kBaseline, kAvx2, kAvx512, kNeon };

std::string_view name_of(Tier tier);

// The tiers that this CPU can run, the fastest last.
std::vector<Tier> supported_tiers();

// Throws std::invalid_argument unless this CPU can run the named tier.
Tier supported_tier_named(std::string_view name);

}  // namespace fastml
