// Entity labels. Python's are IOB2: 0 outside, then a beginning and an inside for each type. The
// perceptron learns better when ends and one-word entities have labels too.
#pragma once

#include <cstdint>
#include <span>

#include "text/sequences.h"

namespace fastml::text {

// The perceptron's label is 0, or 1 + 4 * type + 2 * (is the last word) + (is not the first).
inline Labels with_ends(std::span<const int32_t> iob2) {
  Labels labels(iob2.size());
  for (size_t i = 0; i < iob2.size(); ++i) {
    if (iob2[i] == 0) continue;
    const int type = (iob2[i] - 1) / 2, is_inside = (iob2[i] - 1) % 2;
    const bool is_last = i + 1 == iob2.size() || iob2[i + 1] != 2 + 2 * type;
    labels[i] = 1 + 4 * type + 2 * is_last + is_inside;
  }
  return labels;
}

// A word is inside an entity only if the word before leaves one of its type open.
inline void write_iob2(const Labels& labels, std::span<int32_t> iob2) {
  int open_type = -1;
  for (size_t i = 0; i < labels.size(); ++i) {
    const int label = labels[i] - 1, type = label >> 2;
    iob2[i] = label < 0 ? 0 : 1 + 2 * type + (label & 1 && type == open_type);
    open_type = label & 2 ? -1 : type;
  }
}

}  // namespace fastml::text
