// Stands in for the compiler's header, and claims every feature.
#pragma once

#define __builtin_cpu_supports(feature) true

inline int __get_cpuid_count(unsigned, unsigned, unsigned* eax, unsigned*, unsigned*, unsigned*) {
  return *eax = ~0u;
}
