// Stands in for cpp/simd/target.h, and leaves the target as it is.
#pragma once

#define FASTML_BEGIN_TARGET(features)
#define FASTML_END_TARGET
#define FASTML_UNROLL
