// The one parallel-for. A pool lives for a single Python call, so a forked child inherits no thread
// and no lock, and there is no OpenMP runtime to clash with another library's.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace fastml {

class ThreadPool {
 public:
  using Task = std::function<void(int64_t task, int worker)>;
  using RangeTask = std::function<void(int64_t begin, int64_t end, int worker)>;

  // `check_interrupt` runs now and then on the calling thread, and throws to stop the work.
  // Threads start when a loop first needs them.
  explicit ThreadPool(int threads, std::function<void()> check_interrupt = [] {});
  ~ThreadPool();

  // How many threads repay their start-up on a job of about `cycles` CPU cycles.
  int workers_for(double cycles) const;

  // Runs every task once, on the caller (worker 0) and up to `workers - 1` helpers. The first
  // exception stops them all and is rethrown here. A task must not call this.
  void run(int64_t tasks, int workers, const Task& task);

  // The same over [0, count), cut into ranges whose bounds do not depend on the thread count.
  void run_ranges(int64_t count, double cycles_each, const RangeTask& task);
  static int64_t range_length(double cycles_each);

  // Long tasks call this often. It throws once the work is to stop.
  void checkpoint(int worker = 0);

 private:
  using Clock = std::chrono::steady_clock;
  using Loop = std::function<void(int worker)>;

  void open(const Loop& loop, int workers);
  // Waits for the helpers that joined the loop, calling `meanwhile` now and then.
  void close(const std::function<void()>& meanwhile);
  void help(int worker);

  int threads_;
  std::function<void()> check_interrupt_;
  Clock::time_point last_check_ = Clock::now();
  std::atomic<bool> stopping_ = false;

  std::vector<std::thread> helpers_;
  // The mutex guards all that follows. Two members are atomic so that a thread can spin on them.
  std::mutex mutex_;
  std::condition_variable opened_, finished_;
  const Loop* loop_ = nullptr;
  int loop_workers_ = 0;
  bool is_ending_ = false;
  std::atomic<int64_t> loops_opened_ = 0;
  std::atomic<int> busy_helpers_ = 0;
};

}  // namespace fastml
