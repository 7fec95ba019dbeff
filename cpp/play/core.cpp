#include "play/core.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace fastml::play {
namespace {

using namespace libretro;

// libretro's callbacks carry no pointer to their owner.
thread_local Core* calling = nullptr;

void log_nothing(int, const char*, ...) {}

int bytes_per_pixel(PixelFormat format) { return format == kRgb888 ? 4 : 2; }

}  // namespace

void* Core::symbol(const char* name) const {
  if (void* found = dlsym(library_.get(), name)) return found;
  throw std::invalid_argument(std::string("the library is no libretro core: it lacks ") + name);
}

template <class Result, class... Arguments>
Result Core::call(const char* name, Arguments... arguments) {
  calling = this;
  return reinterpret_cast<Result (*)(Arguments...)>(symbol(name))(arguments...);
}

Core::Core(const std::string& library, std::string rom_path, std::string rom, std::string folder)
    : library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose),
      rom_path_(std::move(rom_path)),
      rom_(std::move(rom)),
      folder_(std::move(folder)) {
  if (!library_) {
    std::string reason = dlerror();
    if (reason.starts_with(library + ": ")) reason.erase(0, library.size() + 2);
    throw std::invalid_argument("the core is no library that loads here: " + reason);
  }
  if (call<unsigned>("retro_api_version") != kVersion) {
    throw std::invalid_argument("the core is for another version of libretro");
  }
  SystemInfo system = {};
  call("retro_get_system_info", &system);
  name_ = system.name ? system.name : "";
  set_callbacks();
  call("retro_init");
  const GameInfo game = {rom_path_.c_str(), rom_.data(), rom_.size(), nullptr};
  if (!call<bool>("retro_load_game", &game)) {
    throw std::invalid_argument("the file is no ROM that " + name_ + " can run");
  }
  AudioVideoInfo info = {};
  call("retro_get_system_av_info", &info);
  frames_per_second_ = info.frames_per_second;
  call("retro_set_controller_port_device", 0u, kJoypad);
}

Core::~Core() {
  call("retro_unload_game");
  call("retro_deinit");
}

void Core::set_callbacks() {
  // A core's own threads have no Core, and get no answers.
  call(
      "retro_set_environment",
      +[](unsigned request, void* data) { return calling && calling->answer(request, data); });
  call(
      "retro_set_video_refresh",
      +[](const void* pixels, unsigned width, unsigned height, size_t pitch) {
        if (calling) calling->keep_frame(pixels, width, height, pitch);
      });
  call("retro_set_audio_sample", +[](int16_t, int16_t) {});
  call("retro_set_audio_sample_batch", +[](const int16_t*, size_t frames) { return frames; });
  call("retro_set_input_poll", +[] {});
  call(
      "retro_set_input_state",
      +[](unsigned port, unsigned device, unsigned, unsigned number) -> int16_t {
        const auto bit = std::ranges::find(kButtonNumbers, number) - kButtonNumbers;
        return calling && port == 0 && device == kJoypad && calling->buttons_ >> bit & 1;
      });
}

bool Core::answer(unsigned request, void* data) {
  switch (request) {
    case kCanRepeatFrames:
      *static_cast<bool*>(data) = true;
      return true;
    case kSystemFolder:
    case kSaveFolder:
      *static_cast<const char**>(data) = folder_.c_str();
      return true;
    case kSetPixelFormat:
      format_ = *static_cast<PixelFormat*>(data);
      return format_ <= kRgb565;
    case kLogger:
      *static_cast<Logger*>(data) = log_nothing;
      return true;
    case kDeclareVariables:
      // A declaration reads "Description; default|other|other".
      for (auto* each = static_cast<const Variable*>(data); each && each->key && each->value;
           ++each) {
        const std::string_view text = each->value;
        const size_t start = std::min(text.find_first_not_of(' ', text.find(';') + 1), text.size());
        variables_.emplace(each->key, text.substr(start, text.find('|', start) - start));
      }
      return true;
    case kVariable: {
      // Some cores read the value even if they are told that there is none.
      Variable& variable = *static_cast<Variable*>(data);
      const auto found = variables_.find(variable.key ? variable.key : "");
      variable.value = found == variables_.end() ? "" : found->second.c_str();
      return found != variables_.end();
    }
  }
  return false;
}

void Core::run(std::span<const Buttons> inputs) {
  for (Buttons buttons : inputs) {
    buttons_ = buttons;
    call("retro_run");
  }
}

void Core::step(Buttons buttons) {
  keeps_frame_ = true;
  run({&buttons, 1});
  keeps_frame_ = false;
}

void Core::reset() { call("retro_reset"); }

std::span<uint8_t> Core::writable_ram() {
  uint8_t* const data = static_cast<uint8_t*>(call<void*>("retro_get_memory_data", kSystemRam));
  return {data, data ? call<size_t>("retro_get_memory_size", kSystemRam) : 0};
}

// Some cores fill a small part of the room that they ask for, so the zeros at the end are left off.
State Core::state() {
  state_buffer_.assign(call<size_t>("retro_serialize_size"), 0);
  size_t size = state_buffer_.size();
  if (!call<bool>("retro_serialize", static_cast<void*>(state_buffer_.data()), size)) {
    throw std::invalid_argument(name_ + " cannot save its state");
  }
  static constexpr char kZeros[1024] = {};
  while (size > sizeof kZeros &&
         !std::memcmp(&state_buffer_[size - sizeof kZeros], kZeros, sizeof kZeros)) {
    size -= sizeof kZeros;
  }
  return state_buffer_.substr(0, size);
}

void Core::restore(const State& state) {
  state_buffer_ = state;
  state_buffer_.resize(std::max(state.size(), call<size_t>("retro_serialize_size")));
  const void* const data = state_buffer_.data();
  if (!call<bool>("retro_unserialize", data, state_buffer_.size())) {
    throw std::invalid_argument(name_ + " refuses the state");
  }
}

void Core::keep_frame(const void* pixels, unsigned width, unsigned height, size_t pitch) {
  if (!keeps_frame_ || !pixels) return;
  const size_t row_bytes = width * bytes_per_pixel(format_);
  width_ = width;
  height_ = height;
  frame_.resize(row_bytes * height);
  for (size_t row = 0; row < height; ++row) {
    std::copy_n(static_cast<const uint8_t*>(pixels) + row * pitch, row_bytes,
                frame_.begin() + row * row_bytes);
  }
}

Picture Core::screen() const {
  Picture picture = {width_, height_, std::vector<uint8_t>(3 * width_ * height_)};
  const int size = bytes_per_pixel(format_), outer = format_ == kRgb888 ? 8 : 5;
  const int widths[3] = {outer, format_ == kRgb565 ? 6 : outer, outer};
  for (size_t i = 0; i < std::min(frame_.size() / size, picture.rgb.size() / 3); ++i) {
    uint32_t pixel = 0;
    std::memcpy(&pixel, &frame_[i * size], size);
    for (int channel = 2; channel >= 0; --channel) {
      const uint32_t brightest = (1 << widths[channel]) - 1;
      picture.rgb[3 * i + channel] = (pixel & brightest) * 255 / brightest;
      pixel >>= widths[channel];
    }
  }
  return picture;
}

}  // namespace fastml::play
