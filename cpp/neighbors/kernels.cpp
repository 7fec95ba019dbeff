#include "neighbors/kernels.h"

namespace fastml {

// clang-format off
namespace baseline { extern const Kernels kKernels; }
namespace avx2 { extern const Kernels kKernels; }
namespace avx512 { extern const Kernels kKernels; }
namespace neon { extern const Kernels kKernels; }
// clang-format on

const Kernels& kernels_for([[maybe_unused]] Tier tier) {
#if defined(__x86_64__)
  if (tier == Tier::kAvx2) return avx2::kKernels;
  if (tier == Tier::kAvx512) return avx512::kKernels;
#elif defined(__aarch64__)
  if (tier == Tier::kNeon) return neon::kKernels;
#endif
  return baseline::kKernels;
}

}  // namespace fastml
