// One query's walk through a tree of boxes: depth first, the nearest child first, and only into
// boxes within the limit. A vector holds the boxes of a branch's children, or the rows of a leaf.
#pragma once

#include "neighbors/kernels/children.h"
#include "neighbors/kernels/terms.h"
#include "neighbors/kernels/walk_limit.h"

namespace fastml::neighbors::FASTML_TIER {

enum class Hits { kRows, kLeaves };

template <Norm kNorm, Hits kHits>
class TreeWalk {
 public:
  TreeWalk(const Walk& walk, WalkScratch& scratch)
      : point_(walk.point), power_(walk.power), scratch_(scratch), limit_(walk) {}

  // `base` is the total over the columns that are constant in the branch.
  void visit(const TreeNode& branch, float base) {
    uint32_t keys[kMaxChildren];
    float bases[kMaxChildren];
    measure_children(branch, base, keys, bases);
    for (uint32_t key = next_child(keys, 0); is_within_limit(key);) {
      const TreeNode& child = *branch.children()[key & kChildMask];
      const float child_base = bases[key & kChildMask];
      const int32_t child_total = key & ~kChildMask;
      // The child after this one is found and fetched meanwhile.
      key = next_child(keys, key + 1);
      const char* after = reinterpret_cast<const char*>(branch.children()[key & kChildMask]);
      FASTML_UNROLL for (int line = 0; line < 4; ++line)
          __builtin_prefetch(after + line * kCacheLine);
      if (!child.is_leaf) {
        visit(child, child_base);
      } else if constexpr (kHits == Hits::kRows) {
        read_leaf(child, child_base);
      } else {
        record_leaf(child, child_total);
      }
    }
  }

  // Drops the hits that the final limit dismisses, and returns how many are left.
  int64_t finish(Walk& walk) {
    limit_.tighten(scratch_.totals.data(), n_hits_, true);
    walk.limit = limit_.value();
    Hit* hits = scratch_.hits.data();
    int64_t kept = 0;
    for (int64_t i = 0; i < n_hits_; ++i) {
      const Hit hit = hits[i];
      hits[kept] = hit;
      kept += -hit.score <= bits_of(walk.limit);
    }
    return kept;
  }

 private:
  // A word holds the codes of two rows, so a vector of words gives two vectors of totals.
  static constexpr int kBlockRows = 2 * kLanes;

  bool is_within_limit(uint32_t key) const {
    return (key & ~kChildMask) <= uint32_t(bits_of(limit_.value()));
  }

  void measure_children(const TreeNode& branch, float base, uint32_t* keys, float* bases) {
    constexpr int kVectors = kMaxChildren / kLanes;
    Floats totals[kVectors], constants[kVectors];
    FASTML_UNROLL for (int v = 0; v < kVectors; ++v) totals[v] = constants[v] = base - Floats{};
    const float parameter = kNorm == Norm::kPower ? power_ : 0;
    const float* next_box = branch.boxes();
    for (const NodeColumn& column : std::span(branch.columns(), branch.width)) {
      const float* box = std::exchange(next_box, next_box + 2 * kMaxChildren);
      if (column.children & NodeColumn::kAllHoldOrigin && point_[column.index] == column.origin)
        continue;
      const Floats x = static_cast<float>(point_[column.index] - column.origin) - Floats{};
      FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
        const Floats gap = gap_to(x, load<Floats>(box + v * kLanes),
                                  load<Floats>(box + kMaxChildren + v * kLanes));
        const Ints is_constant = broadcast(column.children) & 1 << (lanes() + v * kLanes);
        totals[v] = add_term<kNorm>(totals[v], gap, parameter);
        constants[v] = is_constant ? add_term<kNorm>(constants[v], gap, parameter) : constants[v];
      }
    }
    FASTML_UNROLL for (int v = 0; v < kVectors; ++v) {
      const Ints child = lanes() + v * kLanes;
      const Ints key = (Ints(totals[v]) & ~kChildMask) | child;
      store(child < branch.count ? key : broadcast(kNoChild), keys + v * kLanes);
      store(constants[v], bases + v * kLanes);
    }
  }

  // The row of a leaf whose total lies at this place: each block holds its even rows first.
  static uint32_t row_at(uint32_t place) {
    return place / kBlockRows * kBlockRows + place % kLanes * 2 + place / kLanes % 2;
  }

  // Writes the totals of so many blocks from the row `first`, and returns the least in each lane.
  template <int kBlocks>
  Ints measure_rows(const TreeNode& leaf, int first, float base, int32_t* totals) const {
    Floats sums[2 * kBlocks];
    FASTML_UNROLL for (int v = 0; v < 2 * kBlocks; ++v) sums[v] = base - Floats{};
    const uint16_t* codes = leaf.codes() + first;
    for (const NodeColumn& column : std::span(leaf.columns(), leaf.width)) {
      const float step = column.step;
      const Floats offset = static_cast<float>(column.origin - point_[column.index]) - Floats{};
      FASTML_UNROLL for (int v = 0; v < 2 * kBlocks; ++v) {
        const Unsigned words = load<Unsigned>(codes + v / 2 * kBlockRows);
        const Ints code = Ints(v % 2 ? words >> 16 : words & 0xFFFF);
        Floats difference =
            Simd::multiply_add(__builtin_convertvector(code, Floats), step - Floats{}, offset);
        if constexpr (kNorm == Norm::kKnownL1 || kNorm == Norm::kKnownL2) {
          difference = code == kMissingCode ? Floats{} : difference;
        }
        sums[v] = add_term<kNorm>(sums[v], difference, kNorm == Norm::kPower ? power_ : step);
      }
      codes += leaf.count;
    }
    Ints least = broadcast(kNoRow);
    FASTML_UNROLL for (int v = 0; v < 2 * kBlocks; ++v) {
      const Ints row = 2 * lanes() + (first + v / 2 * kBlockRows + v % 2);
      const Ints total = row < leaf.count ? Ints(sums[v]) : broadcast(kNoRow);
      store(total, totals + first + v * kLanes);
      least = lesser(least, total);
    }
    return least;
  }

  void read_leaf(const TreeNode& leaf, float base) {
    scratch_.counts.rows += leaf.count;
    scratch_.counts.codes += leaf.count * leaf.width;
    alignas(Ints) int32_t totals[kMaxLeafRows];
    const int places = round_up(leaf.count, kBlockRows);
    Ints least = broadcast(kNoRow);
    for (int first = 0; first < places; first += 4 * kBlockRows) {
      const int blocks = (places - first) / kBlockRows;
      least = lesser(least, blocks >= 4   ? measure_rows<4>(leaf, first, base, totals)
                            : blocks == 3 ? measure_rows<3>(leaf, first, base, totals)
                            : blocks == 2 ? measure_rows<2>(leaf, first, base, totals)
                                          : measure_rows<1>(leaf, first, base, totals));
    }
    if (Simd::lanes_above(threshold(leaf), least)) record_hits(leaf, totals, places);
  }

  // A row of the leaf that lies within the limit has a total whose bits are below this.
  Ints threshold(const TreeNode& leaf) const {
    return broadcast(bits_of(limit_.value() + leaf.slack) + 1);
  }

  void reserve_hits(int more) {
    if (const size_t size = n_hits_ + more + kLanes; size > scratch_.hits.size()) {
      scratch_.hits.resize(2 * size);
      scratch_.totals.resize(2 * size);
    }
  }

  void record_leaf(const TreeNode& leaf, int32_t total) {
    reserve_hits(1);
    scratch_.hits[n_hits_] = {leaf.first_slot, -total};
    scratch_.totals[n_hits_++] = total;
    limit_.add(std::bit_cast<float>(total));
    limit_.tighten(scratch_.totals.data(), n_hits_, false);
  }

  void record_hits(const TreeNode& leaf, const int32_t* totals, int places) {
    limit_.start_from(totals, places, leaf.count, leaf.slack);
    reserve_hits(places);
    const Ints above = threshold(leaf);
    for (int first = 0; first < places; first += 64) {
      uint64_t passed = 0;
      FASTML_UNROLL for (int i = 0; i < 64; i += kLanes) {
        if (first + i >= places) break;
        passed |= uint64_t{Simd::lanes_above(above, load(totals + first + i))} << i;
      }
      for (; passed; passed &= passed - 1, ++n_hits_) {
        const int place = first + std::countr_zero(passed);
        const float total = std::bit_cast<float>(totals[place]);
        // An infinite slack leaves NaN, which this takes for 0 as well.
        const int32_t lowest = bits_of(total - leaf.slack) & -int32_t{total > leaf.slack};
        scratch_.hits[n_hits_] = {leaf.first_slot + row_at(place), -lowest};
        scratch_.totals[n_hits_] = bits_of(total + leaf.slack);
        limit_.add(total + leaf.slack);
      }
    }
    limit_.tighten(scratch_.totals.data(), n_hits_, false);
  }

  const double* point_;
  float power_;
  WalkScratch& scratch_;
  WalkLimit limit_;
  int64_t n_hits_ = 0;
};

template <Norm kNorm, Hits kHits = Hits::kRows>
int64_t walk_tree(const TreeNode& root, Walk& walk, WalkScratch& scratch) {
  TreeWalk<kNorm, kHits> walker(walk, scratch);
  walker.visit(root, 0);
  return walker.finish(walk);
}

}  // namespace fastml::neighbors::FASTML_TIER
