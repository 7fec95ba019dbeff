#include "neighbors/quantize/scalar_quantizer.h"

#include <algorithm>
#include <cmath>

namespace fastml::neighbors {

ScalarQuantizer::ScalarQuantizer(const MatrixView& rows, const Metric& metric, const Sample& sample,
                                 bool is_for_codes, const Kernels& kernels, ThreadPool& pool)
    : origin(sample.centre.size()),
      scale(sample.weights),
      centre(sample.centre),
      zero_point(centre.size()),
      norm(metric.norm()) {
  const int64_t width = centre.size();
  is_lossless = is_for_codes && metric.weights.empty() && !metric.is_on_sphere() &&
                metric.is_sharp() && fit_whole_numbers(rows, kernels, pool);
  if (!is_lossless && norm == Norm::kDot) {
    fit_all(rows, kernels, pool);
  } else if (!is_lossless && norm != Norm::kKnownL1 && norm != Norm::kMismatches) {
    fit_sample(sample);
  }
  // Distances bunch together as columns are added, so queries need finer rounding, which shorter
  // runs allow. Rows that lose nothing leave more of the slack to the query, and a second look
  // makes up for some of it.
  const int64_t strain = is_lossless ? width / 8 : width;
  run_words = kLongestRun / (strain <= 160                                ? 1
                             : strain <= (norm == Norm::kL2 ? 3000 : 900) ? 2
                                                                          : 4);

  if (norm == Norm::kDot) middle.resize(width);
  for (int64_t j = 0; j < width; ++j) {
    // Zero points near the queries keep their factors small, and so their rounding fine.
    double usual = (centre[j] - origin[j]) * scale[j];
    if (norm == Norm::kDot) {
      middle[j] = std::clamp<double>(usual, 0, top);
      centre[j] = origin[j] + middle[j] / scale[j];
      usual = kZeroCode;
    }
    zero_point[j] = std::clamp<double>(usual > 0 ? usual : 0, kernels.lowest_zero_point,
                                       kernels.highest_zero_point);
  }
}

bool ScalarQuantizer::fit_whole_numbers(const MatrixView& rows, const Kernels& kernels,
                                        ThreadPool& pool) {
  const std::optional<Ranges> ranges = whole_number_ranges(rows, top, kernels, pool);
  const auto adds_exactly = [](double low) { return std::abs(low) < 0x1p52; };
  if (!ranges || !std::all_of(ranges->lows.begin(), ranges->lows.end(), adds_exactly)) return false;
  // The other norms are no count of the bits that differ.
  if (ranges->widest() <= 1 && norm != Norm::kMax && norm != Norm::kDot) top = 1;
  codes_are_values = *std::min_element(ranges->lows.begin(), ranges->lows.end()) >= 0 &&
                     *std::max_element(ranges->highs.begin(), ranges->highs.end()) <= top;
  if (!codes_are_values) origin = ranges->lows;
  return true;
}

void ScalarQuantizer::fit_sample(const Sample& sample) {
  const auto& [weights, _, ranges] = sample;
  const double side = set_side(ranges.widest());
  for (size_t j = 0; j < origin.size(); ++j) {
    // Whole steps from a value of the data: so evenly spaced values, such as pixels over 255, lose
    // next to nothing.
    const double steps = std::round((ranges.lows[j] + ranges.highs[j] - side) / 2 / side * top);
    const double corner = steps / top * side;
    origin[j] = centre[j] + (weights[j] > 0 ? corner / weights[j] : 0);
  }
}

void ScalarQuantizer::fit_all(const MatrixView& rows, const Kernels& kernels, ThreadPool& pool) {
  const Ranges ranges = column_ranges(rows, kernels, pool);
  set_side(ranges.widest());
  origin = ranges.lows;
}

double ScalarQuantizer::set_side(double widest) {
  const double heaviest = std::max(1.0, *std::max_element(scale.begin(), scale.end()));
  const double side = widest > 0 ? widest : 1;
  steps_per_unit = std::min(top / side, kLargestValue / heaviest);
  for (double& each : scale) each *= steps_per_unit;
  return side;
}

}  // namespace fastml::neighbors
