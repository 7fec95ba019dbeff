#include "neighbors/partition/pca.h"

#include <cmath>
#include <numbers>

#include "core/buffer.h"

namespace fastml::neighbors {
namespace {

constexpr int kIterations = 2;
// What is left of a vector below this share is float32's noise.
constexpr double kLeastNewShare = 1e-6;

}  // namespace

// Subspace iteration, from some of the points themselves.
Pca::Pca(const FloatRows& points, int64_t count, const Kernels& kernels, ThreadPool& pool)
    : kernels_(kernels), width_(points.width) {
  for (int64_t i = 0; i < count; ++i) axes_.emplace_back(points.row(i), points.row(i) + width_);
  for (int iteration = 0; iteration < kIterations && !axes_.empty(); ++iteration) {
    const FloatRows along = project(points, pool);
    const FloatRows turned =
        multiply({points.row(0), 1, width_, points.count(), along.row(0), along.width}, width_,
                 kernels_, pool);
    for (size_t i = 0; i < axes_.size(); ++i) {
      for (int64_t j = 0; j < width_; ++j) axes_[i][j] = turned.row(j)[i];
    }
    orthonormalise();
  }
}

void Pca::orthonormalise() {
  std::vector<std::vector<double>> kept;
  for (std::vector<double>& axis : axes_) {
    const auto length = [&] { return std::sqrt(kernels_.dot(axis.data(), axis.data(), width_)); };
    const double before = length();
    for (const std::vector<double>& other : kept) {
      const double overlap = kernels_.dot(axis.data(), other.data(), width_);
      kernels_.add_multiple(-overlap, other.data(), axis.data(), width_);
    }
    const double after = length();
    if (!(after > kLeastNewShare * before)) continue;
    for (double& x : axis) x /= after;
    kept.push_back(std::move(axis));
  }
  axes_ = std::move(kept);
}

FloatRows Pca::keep_and_even_out(int64_t count, ThreadPool& pool) {
  // The discrete cosine transform of type IV is orthonormal, and its entries are all small.
  std::vector<std::vector<double>> mixed(count, std::vector<double>(width_));
  FloatRows back = {kProductColumns, std::vector<float>(count * kProductColumns)};
  pool.run(count, pool.workers_for(count * count * width_ / 2), [&](int64_t i, int) {
    for (int64_t j = 0; j < count; ++j) {
      const double share =
          std::sqrt(2.0 / count) * std::cos(std::numbers::pi / count * (i + 0.5) * (j + 0.5));
      kernels_.add_multiple(share, axes_[j].data(), mixed[i].data(), width_);
      if (j < back.width) back.row(i)[j] = share;
    }
  });
  axes_ = std::move(mixed);
  return back;
}

double Pca::orthogonality_error() const {
  double squares = 0;
  for (size_t i = 0; i < axes_.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      const double error = kernels_.dot(axes_[i].data(), axes_[j].data(), width_) - (i == j);
      squares += 2 * error * error;
    }
  }
  return std::sqrt(squares) + count() * width_ * 0x1p-52;
}

FloatRows Pca::matrix() const {
  const int64_t padded = round_up(count(), kProductColumns);
  FloatRows matrix = {padded, std::vector<float>(width_ * padded)};
  for (int64_t i = 0; i < count(); ++i) {
    for (int64_t j = 0; j < width_; ++j) matrix.row(j)[i] = axes_[i][j];
  }
  return matrix;
}

FloatRows Pca::project(const FloatRows& points, ThreadPool& pool) const {
  const FloatRows right = matrix();
  return multiply({points.row(0), width_, 1, width_, right.row(0), right.width}, points.count(),
                  kernels_, pool);
}

FloatRows multiply(const Product& product, int64_t rows, const Kernels& kernels, ThreadPool& pool) {
  FloatRows out = {product.width, std::vector<float>(rows * product.width)};
  pool.run_ranges(divide_up(rows, kProductBand),
                  kProductBand * product.depth * product.width / 12.0,
                  [&](int64_t begin, int64_t end, int) {
                    kernels.multiply(product, begin * kProductBand,
                                     std::min(rows, end * kProductBand), out.row(0));
                  });
  return out;
}

}  // namespace fastml::neighbors
