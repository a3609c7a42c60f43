#include "calls.hpp"

#include <sched.h>
#include <unistd.h>

#include <system_error>

#include "support/files.hpp"
#include "support/process.hpp"

namespace firn::bench {

void pin_to_core(int index) {
  cpu_set_t cores{};
  sched_getaffinity(getpid(), sizeof cores, &cores);
  index %= std::max(CPU_COUNT(&cores), 1);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && index-- != 0) CPU_CLR(core, &cores);
  }
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "pinning a thread to a core");
  }
}

double rust_calls_a_second(std::string_view work, int thread_count) {
  const test::Outcome outcome =
      test::Process({test::source_path("bench/rust/run"), std::string(work),
                     std::to_string(thread_count), std::to_string(calls_of_a_thread)})
          .wait(std::chrono::hours(1));
  if (outcome.status != 0) throw std::runtime_error("the Rust peers: " + outcome.err);
  return std::stod(outcome.out);
}

}  // namespace firn::bench
