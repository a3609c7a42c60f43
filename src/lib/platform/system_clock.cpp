#include "lib/platform/system_clock.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>

#include "lib/platform/system.hpp"

namespace firn {
namespace {

bool cpu_counter_is_trusted() {
#if defined(__x86_64__)
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  const bool invariant =
      __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx >> 8 & 1) != 0;
  // The kernel offers the counter as a clock only while it finds it in step across cores.
  const auto sources =
      read_text_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", 4096);
  return invariant && sources && (" " + *sources).find(" tsc ") != std::string::npos;
#elif defined(__aarch64__)
  // The architecture has one counter, of a constant rate, for all cores. Linux lets programs read
  // it, and answers in its place on chips that read it wrongly.
  return true;
#else
  return false;
#endif
}

Duration coarse_resolution() {
  timespec resolution{};
  clock_getres(CLOCK_REALTIME_COARSE, &resolution);
  return std::chrono::seconds(resolution.tv_sec) + Duration(resolution.tv_nsec);
}

}  // namespace

SystemClock::Counter SystemClock::cheapest_counter(Duration tick, Duration precision,
                                                   bool allow_cpu_counter) {
  // The coarse clock cannot vouch for the last step of a tick unless the precision covers it, so
  // it pays only if that is a small part. A sandbox may give the fine clock under its name.
  const Duration step = coarse_resolution();
  const bool is_coarse = step > std::chrono::microseconds(100) && step < std::chrono::seconds(1);
  if (is_coarse && (precision >= step || tick >= 2 * step)) return Counter::coarse_clock;
  return allow_cpu_counter && cpu_counter_is_trusted() ? Counter::cpu : Counter::boot_clock;
}

SystemClock::SystemClock(Counter counter)
    : counter_(counter),
      resolution_(counter == Counter::coarse_clock ? coarse_resolution() : Duration::zero()) {
  if (!uses_cpu_counter()) return;
  previous_ = sample();
  std::uint64_t rate = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Sample from = sample();
    Sample to = from;
    for (int spins = 0; spins < 1000 && to.before - from.after < std::chrono::microseconds(15);
         ++spins) {
      to = sample();
    }
    rate = std::max(rate, rate_between(from, to));
  }
  rate_ = rate;
}

void SystemClock::calibrate() noexcept {
  if (!uses_cpu_counter()) return;
  const Sample now = sample();
  if (now.before - previous_.after < std::chrono::milliseconds(100)) return;
  // Across a suspend the counter may stop or restart, which gives a low rate: safe, and brief. A
  // leap forward gives a high one, so a large rise counts only when it is measured twice.
  const std::uint64_t known = rate_.load(std::memory_order_relaxed);
  const std::uint64_t measured = rate_between(previous_, now);
  const bool plausible =
      measured <= known + known / 4 || measured <= last_measured_ + last_measured_ / 64;
  if (plausible) rate_.store(measured, std::memory_order_relaxed);
  last_measured_ = measured;
  previous_ = now;
}

// A counter may move in steps, so this waits for one: the count was then reached after `before`.
SystemClock::Sample SystemClock::sample() noexcept {
  const BootTime before = boot();
  const std::uint64_t first = read_cpu_counter();
  std::uint64_t count = first;
  for (int spins = 0; spins < 100'000 && count == first; ++spins) count = read_cpu_counter();
  return {before, count, boot()};
}

// Dividing by the longest time that can have passed makes the result a lower bound.
std::uint64_t SystemClock::rate_between(Sample from, Sample to) noexcept {
  const Duration longest = to.after - from.before;
  if (to.count <= from.count || longest.count() <= 0) return 0;
  const double rate =
      static_cast<double>(to.count - from.count) / static_cast<double>(longest.count());
  return static_cast<std::uint64_t>(std::min(rate, 16.0) * (1 << 24));
}

}  // namespace firn
