// Walks a kd-tree with a flock of nearby queries, one to a lane, and proposes each one's nearest
// slots in float32. Where queries are dense, they share the walk, and keeping their best in order
// takes no branch.
#pragma once

#include "neighbors/kernels/rounding.h"
#include "neighbors/kernels/scores.h"

namespace fastml::neighbors::FASTML_TIER {

template <Norm kNorm, int kDimensions>
class FlockWalk {
 public:
  FlockWalk(const TreeView& tree, const Flock& flock) : tree_(tree), flock_(flock) {
    for (int j = 0; j < kDimensions; ++j) {
      for (int lane = 0; lane < kLanes; ++lane) {
        points_[j][lane] = flock.points[std::min(lane, flock.size - 1)][j];
      }
    }
    std::fill_n(best_, flock.count + 1, broadcast(kNoKey));
    visit(0, tree.leaves);

    for (int lane = 0; lane < flock.size; ++lane) {
      for (int i = 0; i < flock.count; ++i) {
        const int32_t place = best_[i][lane] & kPlaceMask;
        const int64_t slot = first_slots_[place / kFlockLeafRows] + place % kFlockLeafRows;
        flock.slots[lane * flock.count + i] = best_[i][lane] < kNoKey ? slot : -1;
      }
      const float floor = std::bit_cast<float>(best_[flock.count][lane] & ~kPlaceMask);
      flock.floors[lane] = leaves_read_ <= kMaxLeaves ? floor : 0;
    }
  }

 private:
  // A key is a total's bits, with the row's place among those read in the last few.
  static constexpr int32_t kPlaceMask = 4095, kNoKey = 0x7F800000;
  static constexpr int kMaxLeaves = (kPlaceMask + 1) / kFlockLeafRows;

  static Ints total_of(auto difference) {
    Floats total = {};
    FASTML_UNROLL for (int j = 0; j < kDimensions; ++j) {
      total = FloatScore<kNorm>().add(total, Ints(difference(j)), Ints{});
    }
    return Ints(total);
  }

  void visit(int64_t begin, int64_t end) {
    if (end - begin == 1) return read_leaf(begin);
    const int64_t middle = (begin + end) / 2;
    const auto [low_end, high_start, j] = tree_.nodes[middle];
    const auto in_steps = [&, j = j](double x) {
      return to_float(x, tree_.centre[j], tree_.scale[j]);
    };
    const Floats above_low = points_[j] - in_steps(low_end),
                 below_high = in_steps(high_start) - points_[j];
    const Floats before = gaps_[j];
    bool is_high = above_low[flock_.size / 2] > below_high[flock_.size / 2];
    for (int side = 0; side < 2 && leaves_read_ <= kMaxLeaves; ++side, is_high = !is_high) {
      gaps_[j] = greater(before, is_high ? below_high : above_low);
      if (Simd::lanes_above(best_[flock_.count], total_of([&](int i) { return gaps_[i]; }))) {
        visit(is_high ? middle : begin, is_high ? end : middle);
      }
    }
    gaps_[j] = before;
  }

  void read_leaf(int64_t leaf) {
    const int64_t first_slot = leaf * tree_.leaf_rows;
    const int rows = std::min(tree_.leaf_rows, tree_.slots - first_slot);
    if (++leaves_read_ > kMaxLeaves) return;
    first_slots_[leaves_read_ - 1] = first_slot;

    Ints keys[kFlockLeafRows + 1];
    const Ints worst = best_[flock_.count];
    const float* tiles = reinterpret_cast<const float*>(tree_.words) + first_slot * kDimensions;
    Ints place = broadcast((leaves_read_ - 1) * kFlockLeafRows);
    int passed = 0;
    for (int first = 0; first < rows; first += kTileRows, tiles += kTileRows * kDimensions) {
      for (int i = 0; i < std::min(kTileRows, rows - first); ++i, place += 1) {
        const Ints total = total_of([&](int j) { return points_[j] - tiles[j * kTileRows + i]; });
        keys[passed] = (total & ~kPlaceMask) | place;
        passed += Simd::lanes_above(worst, total) != 0;
      }
    }

    // Two keys at a time sink through the sorted lists.
    keys[passed] = broadcast(kNoKey);
    for (int i = 0, count = flock_.count; i < passed; i += 2) {
      Ints a = keys[i], b = keys[i + 1];
      for (int rank = 0; rank <= count; ++rank) {
        const Ints kept = lesser(best_[rank], a);
        a = greater(best_[rank], a);
        best_[rank] = lesser(kept, b);
        b = greater(kept, b);
      }
    }
  }

  const TreeView tree_;
  const Flock flock_;
  Floats points_[kDimensions], gaps_[kDimensions] = {};
  Ints best_[kMaxFlockNeighbors + 1];
  int64_t first_slots_[kMaxLeaves] = {};
  int leaves_read_ = 0;
};

template <Norm kNorm, int kDimensions = kMaxFlockDimensions>
void walk_flock(const TreeView& tree, const Flock& flock) {
  if constexpr (kDimensions > 1) {
    if (tree.dimensions < kDimensions) return walk_flock<kNorm, kDimensions - 1>(tree, flock);
  }
  FlockWalk<kNorm, kDimensions>(tree, flock);
}

}  // namespace fastml::neighbors::FASTML_TIER
