// Orthonormal directions along which a sample of points spreads the most.
#pragma once

#include <span>
#include <vector>

#include "core/thread_pool.h"
#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

// Rows of float32, one after another.
struct FloatRows {
  const float* row(int64_t i) const { return &values[i * width]; }
  float* row(int64_t i) { return &values[i * width]; }
  int64_t count() const { return values.size() / width; }

  int64_t width;
  std::vector<float> values;
};

// So many rows of a product.
FloatRows multiply(const Product& product, int64_t rows, const Kernels& kernels, ThreadPool& pool);

class Pca {
 public:
  // About `count` principal axes, roughly in order, or fewer if the points span fewer.
  Pca(const FloatRows& points, int64_t count, const Kernels& kernels, ThreadPool& pool);

  int64_t count() const { return axes_.size(); }

  // Keeps the space of the first `count`, but turns its axes so that each has a like share of the
  // spread. One quantizer then suits them all. Returns the matrix that takes the new coordinates to
  // the first kProductColumns of the old.
  FloatRows keep_and_even_out(int64_t count, ThreadPool& pool);

  // An exactly orthonormal set lies no farther from these, in the spectral norm.
  double orthogonality_error() const;

  // The axes as columns, filled up with zeros to a width that a Product takes.
  FloatRows matrix() const;
  FloatRows project(const FloatRows& points, ThreadPool& pool) const;

 private:
  void orthonormalise();

  const Kernels& kernels_;
  int64_t width_;
  std::vector<std::vector<double>> axes_;
};

}  // namespace fastml::neighbors
