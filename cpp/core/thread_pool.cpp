#include "core/thread_pool.h"

#include <algorithm>
#include <exception>

#include "core/buffer.h"

namespace fastml {
namespace {

constexpr std::chrono::milliseconds kInterruptPeriod{50};
constexpr double kCyclesPerThread = 400e3;
constexpr double kCyclesPerRange = 200e3;

struct Stopped {};

// Waking a sleeping thread takes longer than the usual pause between two loops.
void spin_briefly(auto is_ready) {
  constexpr std::chrono::microseconds kSpin{200};
  const auto end = std::chrono::steady_clock::now() + kSpin;
  while (!is_ready() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::function<void()> check_interrupt)
    : threads_(std::max(threads, 1)), check_interrupt_(std::move(check_interrupt)) {}

ThreadPool::~ThreadPool() {
  if (helpers_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
    ++loops_opened_;
  }
  opened_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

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

  if (workers > 1 && tasks > 1) {
    const Loop loop = work;
    open(loop, std::min<int64_t>(workers, tasks));
    work(0);
    close([&] { catching([&] { checkpoint(); }); });
  } else {
    work(0);
  }
  stopping_ = false;
  if (first_error) std::rethrow_exception(first_error);
}

void ThreadPool::open(const Loop& loop, int workers) {
  helpers_.reserve(workers);
  {
    const std::lock_guard lock(mutex_);
    loop_ = &loop;
    loop_workers_ = workers;
    ++loops_opened_;
  }
  opened_.notify_all();
  try {
    while (std::ssize(helpers_) < workers - 1) {
      helpers_.emplace_back(&ThreadPool::help, this, helpers_.size() + 1);
    }
  } catch (const std::exception&) {
    // The process may start no more threads; those that it has do the work.
  }
}

void ThreadPool::close(const std::function<void()>& meanwhile) {
  const auto is_finished = [&] { return busy_helpers_ == 0; };
  spin_briefly(is_finished);
  std::unique_lock lock(mutex_);
  loop_ = nullptr;
  while (!finished_.wait_for(lock, kInterruptPeriod, is_finished)) {
    lock.unlock();
    meanwhile();
    lock.lock();
  }
}

void ThreadPool::help(int worker) {
  for (int64_t seen = 0;;) {
    const auto is_opened = [&] { return loops_opened_ != seen; };
    spin_briefly(is_opened);
    std::unique_lock lock(mutex_);
    opened_.wait(lock, is_opened);
    if (is_ending_) return;
    seen = loops_opened_;
    if (!loop_ || worker >= loop_workers_) continue;
    const Loop& loop = *loop_;
    ++busy_helpers_;
    lock.unlock();
    loop(worker);
    lock.lock();
    if (--busy_helpers_ == 0) finished_.notify_one();
  }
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
