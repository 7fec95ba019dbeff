// What the search needs of an emulator.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace fastml::play {

// From the lowest bit: A, B, Select, Start, Up, Down, Left and Right.
using Buttons = uint8_t;
using State = std::string;

class Game {
 public:
  virtual ~Game() = default;

  // Runs a frame for each of the inputs.
  virtual void run(std::span<const Buttons> inputs) = 0;
  // Valid until the next call.
  virtual std::span<const uint8_t> ram() = 0;
  virtual State state() = 0;
  virtual void restore(const State& state) = 0;
};

}  // namespace fastml::play
