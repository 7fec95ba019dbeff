// Walks a tree of boxes with a packet of nearby queries, one to a lane, and proposes each one's
// nearest slots. Where queries are dense they share the walk, and keeping their best in order takes
// no branch.
#pragma once

#include "neighbors/kernels/children.h"
#include "neighbors/kernels/terms.h"

namespace fastml::neighbors::FASTML_TIER {

template <Norm kNorm, int kDimensions>
class PacketWalk {
 public:
  PacketWalk(const TreeNode& root, QueryPacket& packet, WalkCounts& counts)
      : packet_(packet), counts_(counts) {
    std::fill_n(best_, packet.wanted + 1, broadcast(kNoKey));
    visit(root, Floats{});

    for (int lane = 0; lane < packet.size; ++lane) {
      for (int i = 0; i < packet.wanted; ++i) {
        const int32_t place = best_[i][lane] & kPlaceMask;
        packet.hits[lane][i].slot = first_slots_[place / kPacketLeafRows] + place % kPacketLeafRows;
      }
      const int32_t next = best_[packet.wanted][lane];
      const bool is_whole = leaves_read_ <= kMaxLeaves && next < kNoKey;
      packet.floors[lane] = is_whole ? std::bit_cast<float>(next & ~kPlaceMask) - slack_ : 0;
    }
  }

 private:
  // A row's key is its total's bits, with its place among the rows read in the last few.
  static constexpr int32_t kPlaceMask = 4095, kNoKey = 0x7F800000;
  static constexpr int kMaxLeaves = (kPlaceMask + 1) / kPacketLeafRows;

  Floats offsets_from(const NodeColumn& column) const {
    float offsets[kLanes];
    const double* coordinates = packet_.points[column.index];
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = coordinates[lane] - column.origin;
    return load<Floats>(offsets);
  }

  bool is_wanted(Floats totals) const {
    return Simd::lanes_above(best_[packet_.wanted], Ints(totals)) != 0;
  }

  // `base` is the total over the columns that are constant in the branch.
  void visit(const TreeNode& branch, Floats base) {
    Floats offsets[kDimensions], totals[kMaxChildren], bases[kMaxChildren];
    for (int j = 0; j < branch.width; ++j) offsets[j] = offsets_from(branch.columns()[j]);
    uint32_t keys[kMaxChildren];
    std::fill_n(keys, kMaxChildren, kNoChild);
    for (int i = 0; i < branch.count; ++i) {
      Floats total = base, constant = base;
      for (int j = 0; j < branch.width; ++j) {
        const float* box = branch.boxes() + 2 * j * kMaxChildren + i;
        const Floats gap = gap_to(offsets[j], box[0] - Floats{}, box[kMaxChildren] - Floats{});
        total = add_term<kNorm>(total, gap, 0);
        if (branch.columns()[j].children >> i & 1) {
          constant = add_term<kNorm>(constant, gap, 0);
        }
      }
      totals[i] = total;
      bases[i] = constant;
      // The query in the middle of the packet sets the order.
      keys[i] = is_wanted(total) ? (Ints(total)[kLanes / 2] & ~kChildMask) | i : kNoChild;
    }
    for (uint32_t key = 0; (key = next_child(keys, key)) != kNoChild; ++key) {
      const int i = key & kChildMask;
      if (!is_wanted(totals[i]) || leaves_read_ > kMaxLeaves) continue;
      const TreeNode& child = *branch.children()[i];
      child.is_leaf ? read_leaf(child, bases[i]) : visit(child, bases[i]);
    }
  }

  void read_leaf(const TreeNode& leaf, Floats base) {
    if (++leaves_read_ > kMaxLeaves) return;
    first_slots_[leaves_read_ - 1] = leaf.first_slot;
    slack_ = std::max(slack_, leaf.slack);
    counts_.rows += leaf.count * packet_.size;

    // A column that the leaf lacks is all zeros.
    Floats offsets[kDimensions] = {};
    float rows[kDimensions][kPacketLeafRows];
    for (int j = 0; j < kDimensions; ++j) {
      const bool varies = j < leaf.width;
      if (varies) offsets[j] = offsets_from(leaf.columns()[j]);
      const float step = varies ? leaf.columns()[j].step : 0;
      const uint16_t* codes = leaf.codes() + (varies ? j * leaf.count : 0);
#pragma omp simd
      for (int i = 0; i < kPacketLeafRows; ++i) rows[j][i] = codes[i] * step;
    }

    Ints keys[kPacketLeafRows + 1];
    const Ints worst = best_[packet_.wanted];
    Ints place = broadcast((leaves_read_ - 1) * kPacketLeafRows);
    int passed = 0;
    for (int i = 0, count = leaf.count; i < count; ++i, place += 1) {
      Floats total = base;
      FASTML_UNROLL for (int j = 0; j < kDimensions; ++j) {
        total = add_term<kNorm>(total, offsets[j] - rows[j][i], 0);
      }
      keys[passed] = (Ints(total) & ~kPlaceMask) | place;
      passed += Simd::lanes_above(worst, Ints(total)) != 0;
    }

    // Two keys at a time sink through the sorted lists.
    keys[passed] = broadcast(kNoKey);
    for (int i = 0, wanted = packet_.wanted; i < passed; i += 2) {
      Ints a = keys[i], b = keys[i + 1];
      for (int rank = 0; rank <= wanted; ++rank) {
        const Ints kept = lesser(best_[rank], a);
        a = greater(best_[rank], a);
        best_[rank] = lesser(kept, b);
        b = greater(kept, b);
      }
    }
  }

  QueryPacket& packet_;
  WalkCounts& counts_;
  Ints best_[kMaxPacketNeighbors + 1];
  uint32_t first_slots_[kMaxLeaves] = {};
  int leaves_read_ = 0;
  float slack_ = 0;
};

template <Norm kNorm, int kDimensions = kMaxPacketDimensions>
void walk_packet(const TreeNode& root, QueryPacket& packet, WalkCounts& counts) {
  if constexpr (kDimensions > 2) {
    if (root.width < kDimensions) return walk_packet<kNorm, kDimensions - 1>(root, packet, counts);
  }
  PacketWalk<kNorm, kDimensions>(root, packet, counts);
}

}  // namespace fastml::neighbors::FASTML_TIER
