// Unlabelled dependency trees, by a beam search over arc-standard transitions (Nivre, 2004),
// trained with max-violation updates (Huang et al., 2012). The last word on the stack is the root,
// so every parse is one tree.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "text/parser_features.h"
#include "text/perceptron.h"

namespace fastml::text {

inline constexpr int kActions = 3, kBeamWidth = 8;
// Places fit in 16 bits, and scores in 32.
inline constexpr int kMaxParsedWords = 16000;

// Each word's head, or -1 for the root.
using Heads = std::vector<int32_t>;

// The actions that build the tree, once each arc that crosses another is lifted to a higher head
// (Nivre and Nilsson, 2005). `heads` must be a tree.
std::vector<Action> oracle(std::span<const int32_t> heads);

// Holds one thread's scratch memory.
class Parser {
 public:
  const Heads& parse(const Weights& weights, const Words& words);
  void learn(Perceptron& perceptron, const Words& words, std::span<const Action> gold);

  // The features of the state that these legal actions lead to.
  std::vector<Feature> features_after(const Words& words, std::span<const Action> actions);

 private:
  struct Step {
    ParserState state;
    int32_t score;
    int32_t previous;  // a place in steps_
    int32_t below;     // the step that had this one's second tree on top
    Action action;     // that led here
    bool is_gold;
  };

  // What the heads' features add up to, which is cached for one sentence.
  struct HeadScores {
    uint64_t key;
    Scores scores;
  };

  using Features = std::array<Feature, 2 * kMaxGroupFeatures>;

  void start(const Words& words);
  int add_step(int previous, Action action, int score);
  // The features of the trees, and then perhaps those of the heads.
  std::span<Feature> describe(int step, bool with_heads, Features& features);
  // The score of each action from each of `count` steps.
  void score(Weights weights, int first, int count, Scores* scores);
  // Replaces the beam with its best successors. In training, `gold` is the right action.
  void advance(const Weights& weights, Action gold);

  const Words* words_ = nullptr;
  std::vector<Step> steps_;
  int beam_start_ = 0, beam_size_ = 0;  // the beam lies in steps_, best first
  std::array<HeadScores, 256> head_scores_ = {};
  size_t tree_features_ = 0;  // their number
  Heads heads_;
};

}  // namespace fastml::text
