// The term of entropy.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace fastml::tree {

// x * log2(x), from a table for small whole numbers.
class XLogX {
 public:
  explicit XLogX(int64_t largest) : table_(std::min<int64_t>(largest, 1 << 16) + 1) {
    for (size_t i = 1; i < table_.size(); ++i) table_[i] = i * std::log2(i);
  }

  double operator()(double x) const {
    const int64_t whole = std::min(x, 1e18);
    return whole == x && whole < std::ssize(table_) ? table_[whole] : x * std::log2(x);
  }

 private:
  std::vector<double> table_;
};

}  // namespace fastml::tree
