#include "neighbors/kernels.h"

namespace fastml {

FASTML_IN_EACH_TIER(Kernels, kKernels, kernels_for)

}  // namespace fastml
