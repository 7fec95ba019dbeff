#include "core/thread_pool.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/buffer.h"

namespace fastml {
namespace {

constexpr std::chrono::milliseconds kInterruptPeriod{50};
constexpr double kCyclesPerThread = 400e3;
constexpr double kCyclesPerRange = 200e3;

struct Stopped {};

}  // namespace

ThreadPool::ThreadPool(int threads, std::function<void()> check_interrupt)
    : threads_(std::max(threads, 1)), check_interrupt_(std::move(check_interrupt)) {}

int ThreadPool::workers_for(double cycles) const {
  return static_cast<int>(std::clamp<double>(cycles / kCyclesPerThread, 1, threads_));
}

void ThreadPool::checkpoint(int worker) {
  if (stopping_.load(std::memory_order_relaxed)) throw Stopped();
  if (worker != 0 || Clock::now() - last_check_ < kInterruptPeriod) return;
  check_interrupt_();
  last_check_ = Clock::now();
}

void ThreadPool::run(int64_t tasks, int workers, const Task& task) {
  std::exception_ptr first_error;
  const auto catching = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!stopping_.exchange(true)) first_error = std::current_exception();
    }
  };
  std::atomic<int64_t> next = 0;
  const auto work = [&](int worker) {
    catching([&] {
      for (int64_t i; (i = next.fetch_add(1)) < tasks;) {
        checkpoint(worker);
        task(i, worker);
      }
    });
  };

  std::vector<std::future<void>> helpers;
  try {
    for (int worker = 1; worker < std::min<int64_t>(workers, tasks); ++worker) {
      helpers.push_back(std::async(std::launch::async, work, worker));
    }
  } catch (const std::system_error&) {
    // The process may start no more threads; those that it has do the work.
  }
  work(0);
  for (const auto& helper : helpers) {
    while (helper.wait_for(kInterruptPeriod) != std::future_status::ready) {
      catching([&] { checkpoint(); });
    }
  }
  stopping_ = false;
  if (first_error) std::rethrow_exception(first_error);
}

int64_t ThreadPool::range_length(double cycles_each) {
  return static_cast<int64_t>(std::max(1.0, kCyclesPerRange / cycles_each));
}

void ThreadPool::run_ranges(int64_t count, double cycles_each, const RangeTask& task) {
  const int64_t length = range_length(cycles_each);
  run(divide_up(count, length), workers_for(count * cycles_each),
      [&](int64_t i, int worker) { task(i * length, std::min(count, (i + 1) * length), worker); });
}

}  // namespace fastml
