// UUIDs beside firn's own ids, and beside Rust's uuid crate.
#include <bit>

#include <firn/firn.h>
#include <firn/firn.hpp>

#include "calls.hpp"
#include "harness.hpp"
#include "support/files.hpp"

namespace firn::bench {
namespace {

template <auto make>
double cpp_nanoseconds() {
  return 1e9 / pinned_calls_a_second(1, [] { return make().value(); });
}

template <auto make>
double c_nanoseconds() {
  return 1e9 / pinned_calls_a_second(1, [] {
           firn_uuid uuid{};
           make(&uuid, 1);
           return std::bit_cast<Uuid>(uuid);
         });
}

}  // namespace

void uuids(Report& report) {
  const test::TempDir directory;
  Generator generator = Generator::open({.store = "sqlite:" + directory / "firn.db",
                                         .layout = Layout::parse(roomy_layout).value()})
                            .value();
  const auto beside_next = [&](const char* work, double target, double (*nanoseconds)()) {
    report.compare({work, "`next()`", "ns", Row::Goal::at_most, target}, nanoseconds, [&] {
      return 1e9 / pinned_calls_a_second(1, [&] { return generator.next().value(); });
    });
  };
  beside_next("version 7", 1.6, cpp_nanoseconds<uuid_v7>);
  beside_next("version 7, the C API", 1.6, c_nanoseconds<firn_uuid_v7>);
  beside_next("version 4", 1.0, cpp_nanoseconds<uuid_v4>);
  beside_next("version 4, the C API", 1.0, c_nanoseconds<firn_uuid_v4>);

  report.compare({"version 7", "the uuid crate", "ns", Row::Goal::at_most, 1.0},
                 cpp_nanoseconds<uuid_v7>, [] { return 1e9 / rust_calls_a_second("uuid7", 1); });
  report.compare({"version 4", "the uuid crate", "ns", Row::Goal::at_most},
                 cpp_nanoseconds<uuid_v4>, [] { return 1e9 / rust_calls_a_second("uuid4", 1); });
}

}  // namespace firn::bench
