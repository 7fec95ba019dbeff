#include "text/parser.h"

#include <algorithm>

namespace fastml::text {
namespace {

constexpr int kMaxCounted = 4;
constexpr uint64_t kNoKey = -1;

ParserState with_dependent(ParserState tree, const ParserState& dependent, Action action,
                           const Words& words) {
  if (action == kLeft) {
    tree.start = dependent.start;
    tree.inner_left = std::exchange(tree.left, dependent.head);
    tree.lefts = std::min(tree.lefts + 1, kMaxCounted);
    tree.left_set |= 1u << words[dependent.head].upos % 32;
  } else {
    tree.next = dependent.next;
    tree.inner_right = std::exchange(tree.right, dependent.head);
    tree.rights = std::min(tree.rights + 1, kMaxCounted);
  }
  return tree;
}

// Lifts the shortest arc that passes over a word outside its head's subtree. False if none does.
bool lift_an_arc(Heads& heads) {
  const int size = heads.size();
  int shortest = -1;
  const auto length = [&](int word) { return std::abs(heads[word] - word); };
  const auto descends = [&](int word, int ancestor) {
    while (word >= 0 && word != ancestor) word = heads[word];
    return word == ancestor;
  };
  for (int word = 0; word < size; ++word) {
    const int head = heads[word];
    if (head < 0 || (shortest >= 0 && length(word) >= length(shortest))) continue;
    const auto [low, high] = std::minmax(word, head);
    for (int between = low + 1; between < high && shortest != word; ++between) {
      const bool leaves_arc = heads[between] < low || heads[between] > high;
      if (leaves_arc && !descends(between, head)) shortest = word;
    }
  }
  if (shortest >= 0) heads[shortest] = heads[heads[shortest]];
  return shortest >= 0;
}

}  // namespace

std::vector<Action> oracle(std::span<const int32_t> given) {
  Heads heads(given.begin(), given.end());
  while (lift_an_arc(heads)) {
  }
  std::vector<int> unattached(heads.size()), stack;
  for (int head : heads) {
    if (head >= 0) ++unattached[head];
  }
  std::vector<Action> actions;
  for (int next = 0; next < std::ssize(heads); ++next) {
    stack.push_back(next);
    actions.push_back(kShift);
    while (stack.size() > 1) {
      const int top = stack.back(), second = stack.end()[-2];
      const bool is_left = heads[second] == top;
      if (!is_left && (heads[top] != second || unattached[top] > 0)) break;
      actions.push_back(is_left ? kLeft : kRight);
      stack.pop_back();
      stack.back() = is_left ? top : second;
      --unattached[stack.back()];
    }
  }
  return actions;
}

// Step 0 has an empty stack, and is below itself.
void Parser::start(const Words& words) {
  words_ = &words;
  steps_.assign(1, {{}, 0, 0, 0, kShift, true});
  beam_start_ = 0;
  beam_size_ = 1;
  for (HeadScores& each : head_scores_) each.key = kNoKey;
}

int Parser::add_step(int previous, Action action, int score) {
  const Step &from = steps_[previous], &below = steps_[from.below];
  Step step = {{}, score, previous, below.below, action, false};
  if (action == kShift) {
    step.state.head = step.state.start = from.state.next;
    step.state.next = from.state.next + 1;
    step.below = previous;
  } else if (action == kLeft) {
    step.state = with_dependent(from.state, below.state, action, *words_);
  } else {
    step.state = with_dependent(below.state, from.state, action, *words_);
  }
  steps_.push_back(step);
  return steps_.size() - 1;
}

std::span<Feature> Parser::describe(int step, bool with_heads, Features& features) {
  const Step &top = steps_[step], &second = steps_[top.below], &third = steps_[second.below];
  int count = tree_features_ =
      describe_trees(*words_, top.state, second.state, third.state, features.data());
  if (with_heads) {
    count += describe_heads(*words_, top.state.head, second.state.head, top.state.next,
                            features.data() + count);
  }
  return std::span(features).first(count);
}

void Parser::score(const Weights weights, int first, int count, Scores* scores) {
  // All the rows are asked for before any is added, so that their fetches overlap.
  Features features[kBeamWidth];
  std::span<uint32_t> cells[kBeamWidth];
  HeadScores* cached[kBeamWidth];
  for (int i = 0; i < count; ++i) {
    const Step& step = steps_[first + i];
    const uint64_t key = uint64_t(step.state.next) << 32 | (step.state.head + 1) << 16 |
                         (steps_[step.below].state.head + 1);
    cached[i] = &head_scores_[hashed(key) >> 24];
    cells[i] = describe(first + i, std::exchange(cached[i]->key, key) != key, features[i]);
    for (uint32_t& cell : cells[i]) {
      cell = weights.row_of(cell) * 4;
      __builtin_prefetch(weights.cells + cell);
    }
  }
  const auto sum_of = [&](std::span<const uint32_t> rows) {
    Scores sum = {};
    for (uint32_t cell : rows) sum += weights.load<4>(cell);
    return sum;
  };
  for (int i = 0; i < count; ++i) {
    if (cells[i].size() > tree_features_)
      cached[i]->scores = sum_of(cells[i].subspan(tree_features_));
    scores[i] = cached[i]->scores + sum_of(cells[i].first(tree_features_));
  }
}

void Parser::advance(const Weights& weights, Action gold) {
  // A key holds the score above the candidate's number, so that the earlier wins a tie.
  constexpr int kNumbers = 4 * kBeamWidth;
  int64_t keys[kNumbers];
  int count = 0;
  Scores scores[kBeamWidth];
  score(weights, beam_start_, beam_size_, scores);
  for (int i = 0; i < beam_size_; ++i) {
    const Step& step = steps_[beam_start_ + i];
    for (Action action : {kShift, kLeft, kRight}) {
      if (action == kShift ? step.state.next == words_->size() : step.below == 0) continue;
      const int64_t total = step.score + scores[i][action];
      keys[count++] = -total * kNumbers + 4 * i + action;
    }
  }
  const int from = std::exchange(beam_start_, steps_.size());
  beam_size_ = std::min(count, kBeamWidth);
  std::sort(keys, keys + count);
  for (int64_t key : std::span(keys, beam_size_)) {
    const int number = key & (kNumbers - 1), previous = from + number / 4;
    const Action action = Action(number % 4);
    const int step = add_step(previous, action, (number - key) / kNumbers);
    steps_[step].is_gold = steps_[previous].is_gold && action == gold;
  }
}

const Heads& Parser::parse(const Weights& weights, const Words& words) {
  start(words);
  for (int i = 0; i < 2 * words.size() - 1; ++i) advance(weights, kShift);
  heads_.assign(words.size(), -1);
  for (int at = beam_start_; at > 0; at = steps_[at].previous) {
    const ParserState& tree = steps_[at].state;
    if (steps_[at].action == kLeft) heads_[tree.left] = tree.head;
    if (steps_[at].action == kRight) heads_[tree.right] = tree.head;
  }
  return heads_;
}

void Parser::learn(Perceptron& perceptron, const Words& words, std::span<const Action> gold) {
  const Weights weights = perceptron.weights();
  start(words);
  int right = 0, worst_right = 0, worst_found = 0, worst_violation = -1;
  for (Action action : gold) {
    Scores scores;
    score(weights, right, 1, &scores);
    const int total = steps_[right].score + scores[action];
    right = add_step(right, action, total);
    advance(weights, action);
    const Step& best = steps_[beam_start_];
    if (!best.is_gold && best.score - total >= std::max(worst_violation, 0)) {
      worst_violation = best.score - total;
      worst_right = right;
      worst_found = beam_start_;
    }
  }
  // The two paths are updated back to where they part.
  Features features;
  while (!steps_[worst_found].is_gold) {
    const Step &wanted = steps_[worst_right], &found = steps_[worst_found];
    perceptron.update(describe(wanted.previous, true, features), wanted.action, 1);
    perceptron.update(describe(found.previous, true, features), found.action, -1);
    worst_right = wanted.previous;
    worst_found = found.previous;
  }
}

std::vector<Feature> Parser::features_after(const Words& words, std::span<const Action> actions) {
  start(words);
  int step = 0;
  for (Action action : actions) step = add_step(step, action, 0);
  Features features;
  const auto found = describe(step, true, features);
  return {found.begin(), found.end()};
}

}  // namespace fastml::text
