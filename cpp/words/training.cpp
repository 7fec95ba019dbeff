#include "words/training.h"

#include <algorithm>
#include <vector>

#include "core/buffer.h"
#include "core/random.h"
#include "words/vocabulary.h"

namespace fastml {

FASTML_IN_EACH_TIER(words::Learn, kLearn, learn_for)

namespace words {
namespace {

// A thread takes about this many words at a time, at one rate.
constexpr int64_t kPiece = 2000;

// The end of a sentence near this place, if there is one.
int64_t piece_start(std::span<const int32_t> text, int64_t piece) {
  const int64_t near = std::min(piece * kPiece, std::ssize(text));
  const auto following = text.subspan(near).first(std::min(kPiece, std::ssize(text) - near));
  const auto end = std::ranges::find(following, kEndOfSentence);
  return piece == 0 || end == following.end() ? near : near + (end - following.begin());
}

}  // namespace

void train(const Model& model, const Lesson& lesson, Tier tier, ThreadPool& pool) {
  const int64_t pieces = divide_up(lesson.text.size(), kPiece);
  const Learn learn = learn_for(tier);
  pool.run(pieces, pool.workers_for(500.0 * lesson.text.size()), [&](int64_t piece, int) {
    uint64_t state = lesson.seed + piece * 0xD1B54A32D192ED03;
    const auto below = [&](uint64_t limit) -> int32_t {
      return (next_random(state) >> 32) * limit >> 32;
    };
    std::vector<int32_t> words, targets;
    std::vector<Example> examples;
    int32_t first = 0;  // of the sentence
    const auto end_sentence = [&] {
      const int32_t last = words.size() - 1;
      for (int32_t centre = first; centre <= last && first < last; ++centre) {
        const int32_t reach = 1 + below(model.window);
        examples.push_back(
            {centre, std::max(first, centre - reach), std::min(last, centre + reach)});
        targets.push_back(words[centre]);
        for (int i = 0; i < model.negatives; ++i)
          targets.push_back(lesson.noise[below(lesson.noise.size())]);
      }
      first = last + 1;
    };
    for (int64_t i = piece_start(lesson.text, piece), end = piece_start(lesson.text, piece + 1);
         i < end; ++i) {
      const int32_t word = lesson.text[i];
      if (word == kEndOfSentence) {
        end_sentence();
      } else if (below(1 << 24) < lesson.keep[word] * (1 << 24)) {
        words.push_back(word);
      }
    }
    end_sentence();
    const double rate = lesson.first_rate + (lesson.last_rate - lesson.first_rate) * piece / pieces;
    learn(model, words.data(), examples, targets.data(), rate);
  });
}

}  // namespace words
}  // namespace fastml
