// Each check tries every tier of this CPU, and mixes its results into `digest`.
#pragma once

#include <cstdint>

bool check_search(uint64_t& digest);
bool check_trees(uint64_t& digest);
