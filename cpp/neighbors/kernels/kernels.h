// The functions that are compiled once for each tier (see kernels/), and the plain data that they
// take. The rest of the search is ordinary C++ that calls them through this table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/matrix.h"
#include "core/tier.h"
#include "neighbors/metric.h"

namespace fastml::neighbors {

// The map from a point to grid coordinates: (x - origin) * scale, clipped to [0, top].
struct QuantizerView {
  const double* origin;
  const double* scale;
  const int32_t* zero_point;  // the code from which a query's bytes are measured
  const int32_t* middle;      // the code of a typical value
  int64_t columns;
  Norm norm;
  int top;
  int run_words;  // see HalfSumScore
  bool is_hashed;
};

// Grid coordinates are held in fixed point, with this many parts to a step.
inline constexpr int kPartsPerStep = 256;

// A query for the second look is rounded to this many parts of a step.
inline constexpr int kFinePartsPerStep = 16;

inline constexpr int kLongestRun = 16;

// For an inner product, the code that stands for zero in a query.
inline constexpr int kZeroCode = 128;

// The factor by which the screen for Norm::kPower may overstate a power. Reading a float's bits as
// its logarithm errs low, and the reverse errs high by at most 2 / (e ln 2).
inline constexpr double kPowerExcess = 1.063;

// A residual is the length of coordinates - codes in parts, and in the quantizer's norm. It is
// squared for L2 and inner products.
struct RoundedRow {
  int32_t norm;  // what the score needs of the row alone; for L2, |codes - zero point|^2
  int64_t residual;
  int64_t extent;  // for inner products: |codes - middle|^2
};

// A query rounded for a product with bytes. Its squared distance to a row's codes is
// `offset - 2 * score + row norm % 2`, and its product with codes - middle `score - offset / 2`.
struct RoundedQuery {
  int64_t offset;
  int64_t residual;
};

// Rows in the layout that a screen reads: each tile holds word 0 of `tile_rows` rows, then word 1,
// and so on. A 32-bit word is four byte codes or one float. For bits, see BitLayout.
struct Tiles {
  const int32_t* words;
  const int32_t* norms;  // for byte codes only
  int64_t words_per_row;
  int64_t run_words;   // for byte codes only
  int64_t first_slot;  // the number of the first row
  int64_t count;
  float power = 0;  // for Norm::kPower only
  int64_t bit_columns = 0;
};

// A higher score means a nearer row.
struct Hit {
  uint32_t slot;
  int32_t score;
};

// One query's part in a screen: rows that score above `threshold` are written to `hits`, which is
// left pointing past the last of them.
struct Lookup {
  const int32_t* words;
  int32_t threshold;
  Hit* hits;
};

inline constexpr int kMaxLookups = 6;

// A product of float32 matrices. `right` and the result have rows of `width`, one after another.
struct Product {
  const float* left;
  int64_t row_stride, depth_stride, depth;
  const float* right;
  int64_t width;  // a multiple of kProductColumns
};
inline constexpr int64_t kProductColumns = 16;
// Terms are summed in runs of this many, which keeps the bound on a sum's error small.
inline constexpr int64_t kProductRun = 64;
// This many rows of `left` stay in the cache while they are multiplied.
inline constexpr int64_t kProductBand = 48;

// byte_products takes this many rows at a time, and prefetches as many past the last.
inline constexpr int kProductRows = 4;

inline constexpr int64_t kWidestVector = 64;  // in bytes

struct TreeKernels;

struct Kernels {
  using Screen = void (*)(const Tiles& tiles, Lookup* lookups, int count);
  template <class Q>
  using Distances = std::array<void (*)(const Metric&, const Q* query, const void* const* rows,
                                        int64_t count, double* distances),
                               kDistances>;

  int tile_rows, bit_tile_rows;
  int codes_per_cycle, floats_per_cycle;
  int lookups_per_screen;
  int lowest_zero_point, highest_zero_point;

  // Reads one row as float64. Throws BadValue.
  void (*read_row)(const MatrixView& matrix, int64_t row, double* values);
  // Copies rows [begin, end) to their places in a packed matrix. Throws BadValue.
  void (*copy_rows)(const MatrixView& matrix, int64_t begin, int64_t end, std::byte* packed);
  // Writes the values as bytes, and says whether that lost nothing.
  bool (*narrow)(const double* values, int64_t columns, uint8_t* bytes);
  // Widens each column's range to hold `values`, and says whether they are all whole numbers.
  bool (*extend_ranges)(const double* values, int64_t columns, double* lows, double* highs);

  // Writes a row's point, and readies its values, which have room for one more, to be a query.
  void (*put_on_sphere)(const Metric& metric, double* values, double* point);

  // Writes a point's fixed-point grid coordinates.
  void (*locate)(const QuantizerView& quantizer, const double* values, int32_t* coordinates);
  // For a grid of whole numbers: whether the coordinates lost nothing of the values.
  bool (*is_grid_point)(const QuantizerView& quantizer, const double* values,
                        const int32_t* coordinates);
  RoundedRow (*round_row)(const QuantizerView& quantizer, const int32_t* coordinates,
                          uint8_t* codes);
  // For a grid of whole numbers: the values that codes stand for.
  void (*decode)(const QuantizerView& quantizer, const uint8_t* codes, double* values);
  RoundedQuery (*round_query)(const QuantizerView& quantizer, const int32_t* coordinates,
                              int32_t* words);
  // For byte_products. The offset is |query|^2 - |zero point|^2, in squared fine parts.
  RoundedQuery (*round_finely)(const QuantizerView& quantizer, const int32_t* coordinates,
                               int16_t* factors);
  int64_t (*query_words)(const QuantizerView& quantizer);
  // Writes (values - centre) * scale as float32, clipped so that differences stay finite.
  void (*to_floats)(const double* values, const double* centre, const double* scale,
                    int64_t columns, float* floats);

  // Writes rows [begin, end) of the result.
  void (*multiply)(const Product& product, int64_t begin, int64_t end, float* out);
  double (*dot)(const double* a, const double* b, int64_t count);
  void (*add_multiple)(double factor, const double* x, double* sums, int64_t count);
  double (*squared_length)(const float* x, int64_t count);

  // Writes the product of each of `count` rows of bytes with the factors. `columns` is a multiple
  // of kWidestVector, so a row is read past its end. The factors of the even columns come first,
  // then those of the odd ones, and each half is padded with zeros.
  void (*byte_products)(const int16_t* factors, int64_t columns, const void* const* rows,
                        int64_t count, int64_t* products);

  // The count-th best hit, or one that ties with it.
  Hit (*nth_best)(std::span<const Hit> hits, int64_t count);

  // Transposes rows that lie one after another into `count` tiles. A row has four words or more.
  void (*to_tiles)(const int32_t* rows, int64_t count, int64_t words_per_row, int32_t* tiles);

  Screen screen_bits;
  Screen screen_bytes[kNorms], screen_floats[kNorms];  // by Norm; null where there is none

  // By Distance.
  Distances<int16_t> distances_of_bytes;
  Distances<double> distances_to_floats, distances_to_doubles;

  const TreeKernels& tree;
};

const Kernels& kernels_for(Tier tier);

}  // namespace fastml::neighbors
