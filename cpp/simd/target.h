// Compiles one stretch of a file for an instruction set.
//
// A `-m` flag on the whole file would also reach the inline functions of shared headers, and the
// linker might then hand their AVX2 copies to the baseline. So a kernel file includes its shared
// headers first and its tier's traits last; the traits open the target and the file closes it.
#pragma once

#define FASTML_PRAGMA(text) _Pragma(#text)

#if defined(__clang__)
#define FASTML_BEGIN_TARGET(features) \
  FASTML_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define FASTML_END_TARGET FASTML_PRAGMA(clang attribute pop)
#else
#define FASTML_BEGIN_TARGET(features) \
  FASTML_PRAGMA(GCC push_options) FASTML_PRAGMA(GCC target(features))
#define FASTML_END_TARGET FASTML_PRAGMA(GCC pop_options)
#endif

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define FASTML_UNROLL FASTML_PRAGMA(GCC unroll 16)
