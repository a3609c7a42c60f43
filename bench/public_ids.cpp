// Keyed public ids on one core.
#include <firn/public_id.hpp>

#include "calls.hpp"
#include "harness.hpp"
#include "timing.hpp"

namespace firn::bench {
namespace {

void convert_public_ids(Report& report) {
  constexpr std::uint64_t count = 500'000;
  const PublicIds keys = PublicIds::from_keys(PublicIds::make_key().value()).value();
  std::vector<std::string> texts(count);
  const auto least = [] { return 2e6; };
  report.compare(
      {"`to_public`", "the least wanted", "ids/s", Row::Goal::at_least, 1.0},
      [&] {
        const Stopwatch watch;
        for (std::uint64_t id = 0; id < count; ++id)
          texts[id] = keys.to_public(Id(id), "ord").value();
        return count / watch.seconds();
      },
      least);
  report.compare(
      {"`from_public`", "the least wanted", "ids/s", Row::Goal::at_least, 1.0},
      [&] {
        const Stopwatch watch;
        for (std::uint64_t id = 0; id < count; ++id) {
          if (keys.from_public(texts[id], "ord").value() != Id(id)) {
            throw std::runtime_error("a public id did not convert back");
          }
        }
        return count / watch.seconds();
      },
      least);
}

}  // namespace

void public_ids(Report& report) {
  on_core(0, [&] { convert_public_ids(report); }).get();
}

}  // namespace firn::bench
