// The functions that write and walk a tree of boxes, compiled once for each tier, and the layout of
// its nodes. Coordinates are in steps from the quantizer's centre.
#pragma once

#include <cstdint>
#include <vector>

#include "neighbors/kernels/kernels.h"

namespace fastml::neighbors {

inline constexpr int kMaxChildren = 16, kMaxLeafRows = 512;
// The code of a missing value. Those below it count a leaf's steps from a column's origin.
inline constexpr int kMissingCode = UINT16_MAX;

// Each node measures from an origin of its own, so float32 is fine enough wherever the node lies.
struct NodeColumn {
  // A further bit of `children`. One-hot columns mostly have it, and most queries are at their
  // origin.
  static constexpr uint32_t kAllHoldOrigin = 1 << kMaxChildren;
  double origin;
  int32_t index;
  union {
    float step;         // in a leaf
    uint32_t children;  // in a branch: bit i is set if the column is constant in child i
  };
};

// A node lists only the columns that vary in it, and lies in one piece of memory:
//
//   leaf     this, columns(), and for each column a code for each row
//   branch   this, columns(), children(), and for each column the children's lows, then their highs
struct TreeNode {
  const NodeColumn* columns() const { return reinterpret_cast<const NodeColumn*>(this + 1); }
  const uint16_t* codes() const { return reinterpret_cast<const uint16_t*>(columns() + width); }
  const TreeNode* const* children() const {
    return reinterpret_cast<const TreeNode* const*>(columns() + width);
  }
  const float* boxes() const { return reinterpret_cast<const float*>(children() + kMaxChildren); }

  uint32_t first_slot;
  float slack;    // how far a leaf's rounding may move a total; see TreeBound
  int32_t width;  // the number of columns
  int16_t count;  // of rows, or of children
  bool is_leaf;
};

// What walks have read.
struct WalkCounts {
  int64_t rows = 0, codes = 0;
};

// One query's walk. Totals are sums of each coordinate's term, such as its squared difference.
struct Walk {
  const double* point;
  float power;
  // Every row whose total is at most this becomes a hit. Unless `wanted` is 0, the limit falls on
  // the way to `margin` times the total of the wanted-th nearest row, plus `floor`.
  float limit;
  int64_t wanted;
  float margin, floor;
};

// Memory that a thread keeps from one walk to the next.
struct WalkScratch {
  std::vector<Hit> hits;
  std::vector<int32_t> totals;  // for each hit, the bits of the most that its total can be
  WalkCounts counts;
};

inline constexpr int kMaxPacketSize = 16, kMaxPacketNeighbors = 40, kMaxPacketDimensions = 4;
// The most rows in a leaf of so few dimensions.
inline constexpr int kPacketLeafRows = 64;

// Queries that walk together. Each gets `wanted` hits, and a floor: no other row lies within a
// radius whose limit is below that. A query whose floor is not above 0 gets no hits.
struct QueryPacket {
  double points[kMaxPacketDimensions][kMaxPacketSize];
  int size, wanted;
  Hit hits[kMaxPacketSize][kMaxPacketNeighbors];
  float floors[kMaxPacketSize];
};

struct TreeKernels {
  int packet_size;
  // Writes (values - centre) * scale, clipped so that float32 holds any difference.
  void (*to_steps)(const double* values, const double* centre, const double* scale, int64_t columns,
                   double* steps);
  // Writes each column's range over packed rows, leaving out missing values.
  void (*find_ranges)(const double* rows, int64_t count, int64_t columns, double* lows,
                      double* highs);
  // Writes the codes of one column of packed rows.
  void (*encode)(const double* rows, int64_t count, int64_t columns, const NodeColumn& column,
                 uint16_t* codes);
  // By Norm; null where boxes give no bound. Returns the number of hits.
  int64_t (*walk[kNorms])(const TreeNode& root, Walk& walk, WalkScratch& scratch);
  // The same under Euclidean distance, but each leaf is one hit: its first slot, at its box's
  // total.
  int64_t (*walk_to_leaves)(const TreeNode& root, Walk& walk, WalkScratch& scratch);
  void (*walk_packet[kNorms])(const TreeNode& root, QueryPacket& packet, WalkCounts& counts);
};

}  // namespace fastml::neighbors
