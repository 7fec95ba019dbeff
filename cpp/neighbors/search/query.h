// One query on its way through the rows: the candidates that passed the screen, the radius that
// the screen works to, and the nearest rows reranked so far.
#pragma once

#include <span>
#include <vector>

#include "neighbors/quantize/byte_query.h"
#include "neighbors/quantize/float_query.h"
#include "neighbors/quantize/quantized_query.h"
#include "neighbors/search/top_k.h"

namespace fastml::neighbors {

// What stands between a query and the exact distance.
enum class Screen { kProposals, kFlock, kTree, kCodes, kFloats, kNone };

struct Method {
  Screen screen;
  bool guesses = false;                        // whether radii are guessed, or only ever proved
  const Projection* projection = nullptr;      // whose codes to read in place of the index's
  std::span<const ReducedQuery> reduced = {};  // for those codes, by the query's number
};

// What is wanted for each query: its k nearest rows, or every row within a radius.
struct Goal {
  static constexpr int64_t kEveryRow = int64_t{1} << 40;

  bool is_by_radius() const { return k == kEveryRow; }
  // A guess at the number of results, for weighing costs.
  int64_t usual_count() const { return is_by_radius() ? 50 : k; }

  int64_t k = kEveryRow;
  double radius = INFINITY;
};

class Query {
 public:
  Query(const Index& index, Index::Workspace& workspace);

  // The caller reads the query into this before start().
  Point& point() { return point_; }

  // `own_row` is never found, and may be RowOrder::kNone.
  void start(Goal goal, uint32_t own_row, Screen screen, const ReducedQuery& reduced);

  // Such a query needs no screen: take_first_rows() answers it.
  bool is_indifferent() const { return is_indifferent_; }
  void take_first_rows();

  Lookup lookup(Hit* hits) const;
  void take(std::span<const Hit> hits);

  // Shrinks the radius to about that of the candidate of this rank (0 is the best). It is only a
  // guess that the k nearest lie within that; finish() tells in the end.
  void guess_radius(int64_t rank);

  // For a tree, whose radius should follow the k-th best closely. Says whether it may have shrunk.
  bool tighten(bool guesses);

  // These measure rows exactly, and shrink the radius to the k-th distance.
  void rerank_candidates();
  void rerank_unsorted();
  void rerank(std::span<const Hit> hits);

  // After a scan: decides the best few candidates, and returns how many are left. Those may then be
  // reranked a stretch of slots at a time.
  int64_t rerank_likeliest();
  void rerank_before(int64_t slot);

  int64_t pending() const { return candidates_.size(); }
  // How many exact distances the screen has failed to spare.
  int64_t burden() const;

  // How many slots the nearest may take, the query's own included.
  int64_t wanted() const { return goal_.k + (own_row_ != RowOrder::kNone); }
  double radius() const { return radius_; }
  const ReducedQuery& reduced() const { return reduced_; }
  const FloatQuery& float_query() const { return float_query_; }

  // Once every row is screened: decides the rest, and says whether no row can have been missed.
  bool finish();
  std::span<const Neighbor> nearest() const { return nearest_.nearest(); }

 private:
  bool is_exact() const { return screen_ == Screen::kCodes && quantized_.is_exact(); }
  double distance_to(Hit hit) const;
  void rerank_best(int64_t count);
  void set_radius(double radius);
  void offer(double distance, int64_t slot);
  void settle();

  const Index& index_;
  Index::Workspace& workspace_;
  Point point_;
  Goal goal_;
  uint32_t own_row_ = RowOrder::kNone;
  bool is_indifferent_ = false;

  Screen screen_ = Screen::kNone;
  bool is_sharp_ = true;  // whether a score tells a distance, and is not just a bound
  ReducedQuery reduced_;
  QuantizedQuery quantized_;
  FloatQuery float_query_;
  ByteQuery byte_query_;
  double radius_ = INFINITY;  // no row within it has been dismissed
  int32_t threshold_ = 0;

  std::vector<Hit> candidates_;
  int64_t reranked_ = 0;
  TopK nearest_;
};

// `room` holds a hit for each row of the tiles, for kMaxLookups queries or as many as there are.
void screen_together(std::span<Query* const> queries, Kernels::Screen screen, const Tiles& tiles,
                     int64_t rows, Hit* scratch, const Kernels& kernels);

}  // namespace fastml::neighbors
