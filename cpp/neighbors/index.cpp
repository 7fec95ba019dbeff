#include "neighbors/index.h"

#include <algorithm>

namespace fastml {
namespace {

const MatrixView& checked(const MatrixView& rows, std::span<const double> weights,
                          std::span<const bool> is_left_out) {
  if (rows.cells() == 0) throw std::invalid_argument("an index needs a row and a column");
  if (rows.rows > RowOrder::kMostRows) {
    throw std::invalid_argument("an index holds at most 2,147,483,647 rows");
  }
  const auto is_usable = [](double weight) { return weight >= 0 && weight <= kLargestValue; };
  if (!weights.empty() && (std::ssize(weights) != rows.columns ||
                           !std::all_of(weights.begin(), weights.end(), is_usable))) {
    throw std::invalid_argument("each column needs one finite weight that is not negative");
  }
  if (!is_left_out.empty() && std::ssize(is_left_out) != rows.rows) {
    throw std::invalid_argument("each row needs one flag");
  }
  return rows;
}

}  // namespace

Index::Scratch::Scratch(const Index& index)
    : values(index.columns()), coordinates(index.columns()), codes(round_up(index.columns(), 32)) {}

Index::Index(const MatrixView& rows, std::span<const double> weights,
             std::span<const bool> is_left_out, const Kernels& kernels, Team& team)
    : kernels_(kernels),
      weights_(weights.begin(), weights.end()),
      grid_(checked(rows, weights, is_left_out), weights, kernels, team),
      lookahead_(rows.rows_to_prefetch()) {
  if (!grid_.is_lossless || !rows.has_contiguous_rows()) {
    storage_ = Buffer<std::byte>(rows.rows * rows.row_bytes());
    // Whole cache lines of a column-major source go to one thread.
    constexpr int64_t kBand = 64;
    team.run_ranges(divide_up(rows.rows, kBand), kBand * (rows.row_bytes() / 4 + 10),
                    [&](int64_t begin, int64_t end, int) {
                      kernels.copy_rows(rows, begin * kBand, std::min(rows.rows, end * kBand),
                                        storage_.data());
                    });
  }
  copy_ = MatrixView::packed(storage_.data(), rows.element, rows.rows, rows.columns);

  const MatrixView& source = copy_.data ? copy_ : rows;
  order_ = RowOrder(source, is_left_out, team);
  if (columns() <= Grid::kMostCodedColumns) codes_ = Codes(source, grid_, order_, kernels, team);
  if (grid_.is_lossless) {
    storage_ = {};
    copy_.data = nullptr;
  }
}

int64_t Index::bytes() const {
  return storage_.bytes() + codes_.bytes() + order_.bytes() + grid_.bytes() +
         weights_.size() * sizeof(double);
}

void Index::read(int64_t slot, double* values, Scratch& scratch) const {
  if (copy_.data) return kernels_.read_row(copy_, order_.first_row(slot), values);
  codes_.read(slot, scratch.codes.data());
  kernels_.decode(grid_.view(), scratch.codes.data(), values);
}

double Index::distance(const double* query, int64_t slot, Scratch& scratch) const {
  const double* weights = weights_.empty() ? nullptr : weights_.data();
  if (!copy_.data || copy_.element == Element::kUint8) {
    read(slot, scratch.values.data(), scratch);
    return kernels_.distance_to_doubles(query, scratch.values.data(), weights, columns());
  }
  const void* row = copy_.row(order_.first_row(slot));
  return copy_.element == Element::kFloat32
             ? kernels_.distance_to_floats(query, static_cast<const float*>(row), weights,
                                           columns())
             : kernels_.distance_to_doubles(query, static_cast<const double*>(row), weights,
                                            columns());
}

}  // namespace fastml
