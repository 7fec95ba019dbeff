// Sends a node's cases to its branches, keeping every column in order.
#pragma once

#include <span>

#include "tree/node.h"

namespace fastml::tree {

class Partition {
 public:
  // A case with a missing value in C4.5, which enters every branch with a share of its weight.
  static constexpr int32_t kShared = -1;

  // The caller writes each case's branch here, then calls plan().
  int32_t* branches(int64_t count) { return branch_ = branch_room_.for_at_least(count); }
  void plan(const Node& node, int64_t n_branches);

  // The children's cases: the node's own, rearranged, unless shared cases need more room.
  const std::shared_ptr<Cases>& cases() const { return target_; }
  int64_t begin_of(int64_t branch) const { return base_ + starts_[branch]; }
  int64_t count_of(int64_t branch) const { return starts_[branch + 1] - starts_[branch]; }

  // Each moves some arrays, and they may run at once with a `spare` each.
  void move_labels(const Node& node, Scratch<uint64_t>& spare) const;
  void move_sorted(const Node& node, int64_t place, Scratch<uint64_t>& spare) const;
  void move_packed(const Node& node, int64_t word, Scratch<uint64_t>& spare) const;

  void release() { target_.reset(); }

 private:
  template <class T, class Scatter>
  void move(const Node& node, Buffer<T>& from, Buffer<T>& to, Scratch<uint64_t>& spare,
            Scatter scatter) const;
  template <class T>
  void move_by_case(const Node& node, Buffer<T>& from, Buffer<T>& to,
                    Scratch<uint64_t>& spare) const;
  void move_sorted_in_two(Entry* entries, int64_t count, Entry* spare) const;

  struct Share {
    int32_t branch;
    uint32_t first;  // shared cases follow the branch's own
    double fraction;
  };

  Scratch<int32_t> branch_room_;
  Scratch<uint32_t> place_room_;
  int32_t* branch_ = nullptr;
  // Each case's place among all the children's cases or, if shared, among the shared ones.
  uint32_t* place_ = nullptr;
  std::vector<uint32_t> starts_;
  std::vector<Share> shares_;  // empty if no case is shared
  std::shared_ptr<Cases> target_;
  int64_t base_ = 0;
};

}  // namespace fastml::tree
