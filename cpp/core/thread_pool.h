// The one parallel-for. Its threads live for a single call, so a forked child inherits no pool
// and no lock, and there is no OpenMP runtime to clash with another library's.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace fastml {

class ThreadPool {
 public:
  using Task = std::function<void(int64_t task, int worker)>;
  using RangeTask = std::function<void(int64_t begin, int64_t end, int worker)>;

  // `check_interrupt` runs now and then on the calling thread, and throws to stop the work.
  explicit ThreadPool(int threads, std::function<void()> check_interrupt = [] {});

  // How many threads repay their start-up on a job of about `cycles` CPU cycles.
  int workers_for(double cycles) const;

  // Runs every task once, on the caller (worker 0) and `workers - 1` new threads. The first
  // exception stops them all and is rethrown here.
  void run(int64_t tasks, int workers, const Task& task);

  // The same over [0, count), cut into ranges whose bounds do not depend on the thread count.
  void run_ranges(int64_t count, double cycles_each, const RangeTask& task);
  static int64_t range_length(double cycles_each);

  // Long tasks call this often. It throws once the work is to stop.
  void checkpoint(int worker = 0);

 private:
  using Clock = std::chrono::steady_clock;

  int threads_;
  std::function<void()> check_interrupt_;
  Clock::time_point last_check_ = Clock::now();
  std::atomic<bool> stopping_ = false;
};

}  // namespace fastml
