#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

FASTML_IN_EACH_TIER(Kernels, kKernels, kernels_for)

}  // namespace fastml::neighbors
