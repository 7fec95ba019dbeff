// Large arrays for the kernels. Unlike std::vector, a Buffer is aligned to a cache line and starts
// untouched, so that the threads which fill it share the cost of its page faults.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

namespace fastml {

inline constexpr int64_t kCacheLine = 64;

constexpr int64_t divide_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t round_up(int64_t value, int64_t unit) { return divide_up(value, unit) * unit; }

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t size) : size_(size) {
    constexpr int64_t kHugePage = 2 << 20;
    const bool is_huge = bytes() >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, is_huge ? kHugePage : kCacheLine, bytes()) != 0) {
      throw std::bad_alloc();
    }
#ifdef MADV_HUGEPAGE
    if (is_huge) madvise(memory, bytes(), MADV_HUGEPAGE);
#endif
    data_.reset(static_cast<T*>(memory));
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](int64_t i) { return data()[i]; }
  const T& operator[](int64_t i) const { return data()[i]; }
  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> data_;
  int64_t size_ = 0;
};

// Scratch memory that only grows. Growing loses its contents.
template <class T>
class Scratch {
 public:
  T* for_at_least(int64_t count) {
    if (buffer_.size() < count) {
      buffer_ = {};  // first, so that the two are never held at once
      buffer_ = Buffer<T>(count + count / 16);
    }
    return buffer_.data();
  }

 private:
  Buffer<T> buffer_;
};

}  // namespace fastml
