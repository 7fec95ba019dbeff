#include "tree/kernels/kernels.h"

namespace fastml::tree {

FASTML_IN_EACH_TIER(Kernels, kKernels, kernels_for)

}  // namespace fastml::tree
