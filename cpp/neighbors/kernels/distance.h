// The one routine that reranks, for each metric. Its additions come in a fixed order and are never
// fused, so a pair of rows has the same distance, to the bit, on every tier.
#pragma once

#include "neighbors/kernels/vectors.h"

namespace fastml::neighbors::FASTML_TIER {

// Between rows of bytes nothing rounds, so any order gives the result of the fixed one.
template <class Term, class Join>
  requires std::is_integral_v<std::invoke_result_t<Term, int64_t>>
inline double fold(int64_t columns, Term term, Join join) {
  int32_t total = 0;
  for (int64_t j = 0; j < columns; ++j) total = join(total, term(j));
  return total;
}

// Column j goes to partial result j % 8, which any vector width can do.
template <class Term, class Join>
inline double fold(int64_t columns, Term term, Join join) {
  constexpr int kParts = 8;
  // As an array, the partial results would go through memory at every step.
  constexpr int kWidth = sizeof(Floats) / sizeof(double);
  using Doubles = double __attribute__((vector_size(kWidth * sizeof(double))));
  Doubles vectors[kParts / kWidth] = {};
  int64_t j = 0;
  for (; j + kParts <= columns; j += kParts) {
    double terms[kParts];
#pragma omp simd
    for (int lane = 0; lane < kParts; ++lane) terms[lane] = term(j + lane);
    FASTML_UNROLL for (int v = 0; v < kParts / kWidth; ++v) {
      vectors[v] = join(vectors[v], load<Doubles>(terms + v * kWidth));
    }
  }
  double parts[kParts];
  std::memcpy(parts, vectors, sizeof parts);
  double rest = 0;
  for (; j < columns; ++j) rest = join(rest, term(j));
  if (columns < kParts) return rest;
  const auto half = [&](int i) {
    return join(join(parts[i], parts[i + 4]), join(parts[i + 2], parts[i + 6]));
  };
  return join(join(half(0), half(1)), rest);
}

inline double sum(int64_t columns, auto term) {
  return fold(columns, term, [](auto a, auto b) { return a + b; });
}

inline double sum_of_squares(int64_t columns, auto value) {
  return sum(columns, [&](int64_t j) { return value(j) * value(j); });
}

inline double largest(int64_t columns, auto value) {
  const auto magnitude = [&](int64_t j) { return std::abs(value(j)); };
  return fold(columns, magnitude, [](auto a, auto b) { return a > b ? a : b; });
}

inline bool is_safe_sum(double total) { return total > 1e-250 && total < 1e300; }

[[gnu::always_inline]] inline double length(int64_t columns, auto value) {
  const double total = sum_of_squares(columns, value);
  if (is_safe_sum(total)) [[likely]] {
    return std::sqrt(total);
  }
  // The squares overflowed or may have lost bits. Scaling by a power of two rounds nothing.
  const double scale = total > 1 ? 0x1p-600 : 0x1p600;
  return std::sqrt(sum_of_squares(columns, [&](int64_t j) { return value(j) * scale; })) / scale;
}

inline double minkowski_length(int64_t columns, double p, auto value) {
  const auto sum_of_powers = [&](auto base) {
    if (p == 3) return sum(columns, [&](int64_t j) { return base(j) * base(j) * base(j); });
    return sum(columns, [&](int64_t j) { return std::pow(base(j), p); });
  };
  const double total = sum_of_powers([&](int64_t j) { return std::abs(value(j)); });
  if (is_safe_sum(total)) return std::pow(total, 1 / p);
  const double unit = largest(columns, value);
  if (unit == 0 || unit == INFINITY) return unit;
  return unit *
         std::pow(sum_of_powers([&](int64_t j) { return std::abs(value(j)) / unit; }), 1 / p);
}

inline int32_t widened(uint8_t x) { return x; }
inline double widened(double x) { return x; }

// Calls `use(value, sum of its squares)`, with the values scaled by a power of two if two such sums
// could not be multiplied.
inline double with_moderate_values(int64_t columns, const auto* values, auto use) {
  const auto plain = [=](int64_t j) { return widened(values[j]); };
  const double squares = sum_of_squares(columns, plain);
  if (squares > 1e-100 && squares < 1e100) [[likely]] {
    return use(plain, squares);
  }
  int exponent;
  std::frexp(largest(columns, plain), &exponent);
  const auto scaled = [=](int64_t j) { return std::ldexp(plain(j), -exponent); };
  return use(scaled, sum_of_squares(columns, scaled));
}

// float32's nearest to a pole lies just beyond it.
inline double latitude(double radians) {
  return std::clamp(radians, -std::numbers::pi / 2, std::numbers::pi / 2);
}

// Makes the unit vector of a row. Its `values`, with room for one more, become fit to be a query.
inline void put_on_sphere(const Metric& metric, double* values, double* __restrict point) {
  const int64_t columns = metric.columns;
  if (metric.kind == Distance::kHaversine) {
    values[0] = latitude(values[0]);
    const double ring = values[2] = std::cos(values[0]);
    point[0] = ring * std::cos(values[1]);
    point[1] = ring * std::sin(values[1]);
    point[2] = std::sin(values[0]);
    return;
  }
  if (metric.kind == Distance::kJaccard) {
    for (int64_t j = 0; j < columns; ++j) values[j] = values[j] != 0 ? 1 : 0;
  }
  values[columns] = with_moderate_values(columns, values, [&](auto value, double squares) {
    const double scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
    for (int64_t j = 0; j < columns; ++j) point[j] = (values[j] = value(j)) * scale;
    return squares;
  });
}

// From the inner product, so that whole numbers at one angle tie exactly.
inline double cosine(const auto* query, const auto* row, int64_t columns) {
  double query_squares;
  std::memcpy(&query_squares, query + columns, sizeof query_squares);
  return with_moderate_values(columns, row, [&](auto value, double squares) {
    const double product = sum(columns, [&](int64_t j) { return query[j] * value(j); });
    const double lengths = std::sqrt(query_squares * squares);
    return lengths > 0 ? std::clamp(1 - product / lengths, 0.0, 2.0) : 1;
  });
}

inline double haversine(const auto* query, const auto* row) {
  const double north = latitude(row[0]);
  const double sines[] = {
      std::sin((query[0] - north) / 2),
      std::sin((query[1] - row[1]) / 2) * std::sqrt(query[2] * std::cos(north))};
  return 2 * std::asin(std::min(length(2, [&](int64_t j) { return sines[j]; }), 1.0));
}

template <class Q>
inline double jaccard(const Q* query, const auto* row, int64_t columns) {
  const double either =
      sum(columns, [=](int64_t j) { return Q((query[j] != 0) | (row[j] != 0)) + 0; });
  const double one =
      sum(columns, [=](int64_t j) { return Q((query[j] != 0) ^ (row[j] != 0)) + 0; });
  return either > 0 ? one / either : 0;
}

// The number of columns in which neither value is missing.
inline double count_shared(const auto* query, const auto* row, int64_t columns) {
  return sum(columns,
             [&](int64_t j) { return query[j] == query[j] && row[j] == row[j] ? 1.0 : 0.0; });
}

inline double nan_euclidean(const auto* query, const auto* row, int64_t columns) {
  const double shared = count_shared(query, row, columns);
  const double known = length(columns, [&](int64_t j) {
    const double difference = query[j] - row[j];
    return difference == difference ? difference : 0;
  });
  return shared > 0 ? known * std::sqrt(columns / shared) : INFINITY;
}

inline double gower(const Metric& metric, const auto* query, const auto* row) {
  const double *weights = metric.weights.data(), *caps = metric.caps.data();
  const double shared = count_shared(query, row, metric.columns);
  const double total = sum(metric.columns, [&](int64_t j) {
    const double term = std::abs(query[j] - row[j]) * weights[j], cap = caps[j];
    return term > cap ? cap : term > 0 ? term : 0;
  });
  return shared > 0 ? total / shared : INFINITY;
}

template <Distance kKind>
[[gnu::always_inline]] inline double of_differences(const Metric& metric, int64_t columns,
                                                    auto difference) {
  if constexpr (kKind == Distance::kEuclidean) {
    return length(columns, difference);
  } else if constexpr (kKind == Distance::kSquaredEuclidean) {
    return sum_of_squares(columns, difference);
  } else if constexpr (kKind == Distance::kManhattan) {
    return sum(columns, [&](int64_t j) { return std::abs(difference(j)); });
  } else if constexpr (kKind == Distance::kChebyshev) {
    return largest(columns, difference);
  } else {
    return minkowski_length(columns, metric.p, difference);
  }
}

template <Distance kKind, class Q, class T>
[[gnu::always_inline]] inline double distance(const Metric& metric, int64_t columns, const Q* query,
                                              const T* row) {
  if constexpr (kKind == Distance::kCosine) {
    return cosine(query, row, columns);
  } else if constexpr (kKind == Distance::kInnerProduct) {
    const double product = sum(columns, [=](int64_t j) { return query[j] * row[j]; });
    // Any overflow comes first in the results, where the caller finds it.
    return std::isfinite(product) ? 0 - product : -INFINITY;
  } else if constexpr (kKind == Distance::kHamming) {
    return sum(columns, [=](int64_t j) { return Q(query[j] != row[j]) + 0; }) / columns;
  } else if constexpr (kKind == Distance::kHaversine) {
    return haversine(query, row);
  } else if constexpr (kKind == Distance::kGower) {
    return gower(metric, query, row);
  } else if constexpr (kKind == Distance::kJaccard) {
    return jaccard(query, row, columns);
  } else if constexpr (kKind == Distance::kNanEuclidean) {
    return nan_euclidean(query, row, columns);
  } else if (metric.weights.empty()) {
    return of_differences<kKind>(metric, columns,
                                 [=](int64_t j) -> Q { return query[j] - row[j]; });
  } else {
    return of_differences<kKind>(metric, columns, [=, weights = metric.weights.data()](int64_t j) {
      return (query[j] - row[j]) * weights[j];
    });
  }
}

template <Distance kKind, class Q, class T>
void distances(const Metric& metric, const Q* query, const void* const* rows, int64_t count,
               double* __restrict results) {
  const auto measure_all = [&](int64_t columns) __attribute__((always_inline)) {
    for (int64_t i = 0; i < count; ++i) {
      results[i] = distance<kKind>(metric, columns, query, static_cast<const T*>(rows[i]));
    }
  };
  // The plane and space get their loops unrolled.
  if constexpr (kKind == Distance::kEuclidean && std::is_floating_point_v<Q>) {
    if (metric.columns == 2) return measure_all(2);
    if (metric.columns == 3) return measure_all(3);
  }
  measure_all(metric.columns);
}

template <class Q, class T, size_t... kKind>
constexpr Kernels::Distances<Q> all_distances(std::index_sequence<kKind...>) {
  return {distances<static_cast<Distance>(kKind), Q, T>...};
}

}  // namespace fastml::neighbors::FASTML_TIER
