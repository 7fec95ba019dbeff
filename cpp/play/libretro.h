// The part of libretro's C interface, version 1, that this front end uses.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fastml::play::libretro {

inline constexpr unsigned kVersion = 1, kSystemRam = 2, kJoypad = 1;

// What a core may ask of its front end.
enum Request : unsigned {
  kCanRepeatFrames = 3,
  kSystemFolder = 9,
  kSetPixelFormat = 10,
  kVariable = 15,
  kDeclareVariables = 16,
  kLogger = 27,
  kSaveFolder = 31,
};

enum PixelFormat : int { kRgb555, kRgb888, kRgb565 };

// The joypad's number for each bit of Buttons.
inline constexpr unsigned kButtonNumbers[8] = {8, 0, 2, 3, 4, 5, 6, 7};

struct SystemInfo {
  const char *name, *version, *extensions;
  bool needs_path, blocks_extraction;
};

struct AudioVideoInfo {
  struct {
    unsigned width, height, max_width, max_height;
    float aspect_ratio;
  } geometry;
  double frames_per_second, sample_rate;
};

struct GameInfo {
  const char* path;
  const void* data;
  size_t size;
  const char* meta;
};

struct Variable {
  const char *key, *value;
};

using Logger = void (*)(int level, const char* format, ...);

}  // namespace fastml::play::libretro
