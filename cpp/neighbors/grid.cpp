#include "neighbors/grid.h"

#include <algorithm>
#include <cmath>

#include "neighbors/columns.h"
#include "neighbors/scramble.h"

namespace fastml {
namespace {

constexpr int64_t kCentreSample = 31;
constexpr int64_t kRangeSample = 256;

// A row is an outlier if it reaches this much farther from the centre than most rows do.
constexpr double kUsualShare = 0.8, kOutlierReach = 1.5;

double quantile(std::span<double> values, double share) {
  const auto position = values.begin() + static_cast<int64_t>(share * values.size());
  std::nth_element(values.begin(), position, values.end());
  return *position;
}

// Calls `visit(i, values)` for up to `count` rows from all over the matrix, the same on each call.
template <class Visit>
void sample_rows(const MatrixView& rows, int64_t count, const Kernels& kernels, Visit visit) {
  std::vector<double> values(rows.columns);
  Scramble scramble(rows.rows);
  for (int64_t i = 0; i < std::min(count, rows.rows); ++i) {
    kernels.read_row(rows, scramble.next(), values.data());
    visit(i, values);
  }
}

std::vector<double> sample_medians(const MatrixView& rows, const Kernels& kernels) {
  const int64_t count = std::min(rows.rows, kCentreSample);
  std::vector<double> by_column(rows.columns * count), medians(rows.columns);
  sample_rows(rows, count, kernels, [&](int64_t i, const std::vector<double>& values) {
    for (int64_t j = 0; j < rows.columns; ++j) by_column[j * count + i] = values[j];
  });
  for (int64_t j = 0; j < rows.columns; ++j) {
    medians[j] = quantile(std::span(by_column).subspan(j * count, count), 0.5);
  }
  return medians;
}

// The ranges of (value - centre) * weight over a sample without its outliers.
Ranges usual_ranges(const MatrixView& rows, std::span<const double> centre,
                    std::span<const double> weights, const Kernels& kernels) {
  const auto centre_row = [&](std::vector<double>& values) {
    for (int64_t j = 0; j < rows.columns; ++j) values[j] = (values[j] - centre[j]) * weights[j];
  };
  std::vector<double> reaches, moved;
  sample_rows(rows, kRangeSample, kernels, [&](int64_t, std::vector<double>& values) {
    centre_row(values);
    double reach = 0;
    for (double value : values) reach = std::max(reach, std::abs(value));
    reaches.push_back(reach);
    if (reach > 0) moved.push_back(reach);
  });
  const double limit = moved.empty() ? 0 : kOutlierReach * quantile(moved, kUsualShare);

  Ranges ranges(rows.columns);
  sample_rows(rows, kRangeSample, kernels, [&](int64_t i, std::vector<double>& values) {
    if (reaches[i] > limit) return;
    centre_row(values);
    kernels.extend_ranges(values.data(), rows.columns, ranges.lows.data(), ranges.highs.data());
  });
  return ranges;
}

}  // namespace

Grid::Grid(const MatrixView& rows, std::span<const double> weights, const Kernels& kernels,
           Team& team)
    : origin(rows.columns), gain(rows.columns, 1), pivot(rows.columns) {
  is_lossless = weights.empty() && rows.columns <= kMostCodedColumns &&
                fit_whole_numbers(rows, kernels, team);
  centre = top == 1 ? origin : sample_medians(rows, kernels);
  if (!is_lossless) {
    const std::vector<double> ones(rows.columns, 1);
    fit_sample(rows, weights.empty() ? ones : weights, kernels);
  }
  // Distances bunch together as columns are added, so queries need finer rounding, which shorter
  // runs allow. Rows that lose nothing leave more of the slack to the query.
  const int64_t strain = is_lossless ? rows.columns / 8 : rows.columns;
  run_words = kLongestRun / (strain <= 160 ? 1 : strain <= 900 ? 2 : 4);
  // Pivots near the data keep a query's factors small, and so its rounding fine.
  for (int64_t j = 0; j < rows.columns; ++j) {
    pivot[j] = std::clamp<double>((centre[j] - origin[j]) * gain[j], kernels.lowest_pivot,
                                  kernels.highest_pivot);
  }
}

bool Grid::fit_whole_numbers(const MatrixView& rows, const Kernels& kernels, Team& team) {
  const std::optional<Ranges> ranges = whole_number_ranges(rows, top, kernels, team);
  const auto adds_exactly = [](double low) { return std::abs(low) < 0x1p52; };
  if (!ranges || !std::all_of(ranges->lows.begin(), ranges->lows.end(), adds_exactly)) return false;
  origin = ranges->lows;
  if (ranges->widest() <= 1) top = 1;
  return true;
}

void Grid::fit_sample(const MatrixView& rows, std::span<const double> weights,
                      const Kernels& kernels) {
  const Ranges ranges = usual_ranges(rows, centre, weights, kernels);
  const double heaviest = std::max(1.0, *std::max_element(weights.begin(), weights.end()));
  const double side = ranges.widest() > 0 ? ranges.widest() : 1;
  steps_per_unit = std::min(top / side, kLargestValue / heaviest);
  for (int64_t j = 0; j < rows.columns; ++j) {
    const double corner = (ranges.lows[j] + ranges.highs[j] - side) / 2;
    origin[j] = centre[j] + (weights[j] > 0 ? corner / weights[j] : 0);
    gain[j] = steps_per_unit * weights[j];
  }
}

}  // namespace fastml
