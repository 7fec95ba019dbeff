// A libretro core with a game loaded. A core keeps its state in globals, so each Core needs its own
// copy of the library's file.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "play/game.h"
#include "play/libretro.h"

namespace fastml::play {

struct Picture {
  int width = 0, height = 0;
  std::vector<uint8_t> rgb;
};

class Core final : public Game {
 public:
  // Throws std::invalid_argument if the library is no core, or the core refuses the ROM. The core
  // may keep files in `folder`.
  Core(const std::string& library, std::string rom_path, std::string rom, std::string folder);
  ~Core() override;

  void run(std::span<const Buttons> inputs) override;
  std::span<const uint8_t> ram() override { return writable_ram(); }
  State state() override;
  void restore(const State& state) override;

  // Runs one frame, and keeps its picture for `screen`.
  void step(Buttons buttons);
  Picture screen() const;
  void reset();
  std::span<uint8_t> writable_ram();

  const std::string& name() const { return name_; }
  double frames_per_second() const { return frames_per_second_; }

 private:
  // Calls the core's function of this name. Its callbacks then find this object.
  template <class Result = void, class... Arguments>
  Result call(const char* name, Arguments... arguments);
  void* symbol(const char* name) const;
  void set_callbacks();
  bool answer(unsigned request, void* data);
  void keep_frame(const void* pixels, unsigned width, unsigned height, size_t pitch);

  std::unique_ptr<void, int (*)(void*)> library_;
  std::string rom_path_, rom_, folder_, name_;
  // The core's options, at their defaults but for two. FCEUX lets a movie press opposite
  // directions at once, and home-made Genesis games rely on odd addresses being allowed.
  std::map<std::string, std::string> variables_ = {{"fceumm_up_down_allowed", "enabled"},
                                                   {"genesis_plus_gx_addr_error", "disabled"}};
  double frames_per_second_ = 0;
  Buttons buttons_ = 0;
  std::string state_buffer_;

  libretro::PixelFormat format_ = libretro::kRgb555;
  bool keeps_frame_ = false;
  int width_ = 0, height_ = 0;
  std::vector<uint8_t> frame_;
};

}  // namespace fastml::play
