// The functions that are compiled once for each tier (see kernels/), and the plain data that they
// take. The rest of the search is ordinary C++ that calls them through this table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/matrix.h"
#include "core/tier.h"

namespace fastml {

// The map from a row to grid coordinates: (x - origin) * gain, clipped to [0, top].
struct GridView {
  const double* origin;
  const double* gain;
  const int32_t* pivot;  // the code from which a query's bytes are measured
  int64_t columns;
  int top;
  int run_words;  // see HalfSumScore
};

// Grid coordinates are held in fixed point, with this many parts to a step.
inline constexpr int kPartsPerStep = 256;

inline constexpr int kLongestRun = 16;

struct RoundedRow {
  int32_t norm;      // |codes - pivot|^2
  int64_t residual;  // |coordinates - codes|^2, in parts
};

// A query rounded for a screen. Its squared distance to a row's codes is `offset - score` for
// bits, and `offset - 2 * score + row norm % 2` for bytes.
struct RoundedQuery {
  int64_t offset;
  int64_t residual;  // |coordinates - rounded query|^2, in parts
};

// Rows in the layout that a screen reads: each tile holds word 0 of `tile_rows` rows, then word 1,
// and so on. A 32-bit word is four byte codes, 32 bits or one float.
struct Tiles {
  const int32_t* words;
  const int32_t* norms;  // for byte codes only
  int64_t words_per_row;
  int64_t run_words;   // for byte codes only
  int64_t first_slot;  // the number of the first row
  int64_t count;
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

inline constexpr int kMostLookups = 6;

struct Kernels {
  using Screen = void (*)(const Tiles& tiles, Lookup* lookups, int count);
  template <class T>
  using Distance = double (*)(const double* query, const T* row, const double* weights,
                              int64_t columns);

  int tile_rows;
  int lookups_per_screen;
  int lowest_pivot, highest_pivot;

  // Reads one row as float64. Throws BadValue.
  void (*read_row)(const MatrixView& matrix, int64_t row, double* values);
  // Copies rows [begin, end) to their places in a packed matrix. Throws BadValue.
  void (*copy_rows)(const MatrixView& matrix, int64_t begin, int64_t end, std::byte* packed);
  // Widens each column's range to hold `values`, and says whether they are all whole numbers.
  bool (*extend_ranges)(const double* values, int64_t columns, double* lows, double* highs);

  // Writes a row's fixed-point grid coordinates.
  void (*locate)(const GridView& grid, const double* values, int32_t* coordinates);
  // For a grid of whole numbers: whether the coordinates lost nothing of the values.
  bool (*is_grid_point)(const GridView& grid, const double* values, const int32_t* coordinates);
  RoundedRow (*round_row)(const GridView& grid, const int32_t* coordinates, uint8_t* codes);
  // For a grid of whole numbers: the values that codes stand for.
  void (*decode)(const GridView& grid, const uint8_t* codes, double* values);
  RoundedQuery (*round_query)(const GridView& grid, const int32_t* coordinates, int32_t* words);
  int64_t (*query_words)(const GridView& grid);
  // Writes (values - centre) * gain as float32, clipped so that differences stay finite.
  void (*to_floats)(const double* values, const double* centre, const double* gain, int64_t columns,
                    float* floats);

  Screen screen_bytes, screen_bits, screen_floats;

  // `weights` multiply the differences, and may be null.
  Distance<float> distance_to_floats;
  Distance<double> distance_to_doubles;
};

const Kernels& kernels_for(Tier tier);

}  // namespace fastml
