#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "lib/id/geometry.hpp"
#include "lib/text/text_reader.hpp"

namespace firn::test {
namespace {

std::uint64_t any_below(std::uint64_t limit) {
  return *rc::gen::oneOf(rc::gen::just<std::uint64_t>(limit - 1),
                         rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, limit)));
}

std::uint64_t any_bits() {
  return *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()) >> any_below(64);
}

// Worker fields may lie above the sequence, below it, both or neither.
Layout any_layout() {
  std::string spec = fmt::format("time={}", 20 + any_below(21));
  if (const auto bits = any_below(8)) spec += fmt::format(",upper={}", bits);
  spec += fmt::format(",sequence={}", 1 + any_below(10));
  if (const auto bits = any_below(8)) spec += fmt::format(",lower={}", bits);
  return Layout::parse(fmt::format("{},tick={}ms,epoch={}", spec, 1 + any_below(1000),
                                   format_time(Timestamp(
                                       std::chrono::milliseconds(any_below(2'000'000'000'000))))))
      .value();
}

Timestamp any_time(const Layout& layout) {
  return layout.epoch() +
         std::chrono::milliseconds(any_below((layout.end() - layout.epoch()).count()));
}

TEST(Property, DecodingUndoesComposingAndBoundsHoldTheId) {
  EXPECT_TRUE(rc::check([] {
    const Layout layout = any_layout();
    const Timestamp time = any_time(layout);
    const std::uint64_t worker = any_below(layout.worker_count());
    const std::uint64_t sequence = any_below(layout.ids_per_tick());
    const Id id = layout.compose(time, worker, sequence).value();
    const DecodedId decoded = layout.decode(id).value();
    RC_ASSERT(id.value() >= 0);
    RC_ASSERT(decoded.worker == worker);
    RC_ASSERT(decoded.sequence == sequence);
    RC_ASSERT((decoded.time <= time && time < decoded.time + layout.tick()));
    const IdRange range = layout.bounds(time, time).value();
    RC_ASSERT((range.lowest <= id && id <= range.highest));
    RC_ASSERT(range.highest.bits() - range.lowest.bits() + 1 ==
              layout.worker_count() * layout.ids_per_tick());
    RC_ASSERT((Layout::parse(layout.spec()).value() == layout));
  }));
}

TEST(Property, FirstAboveIsTheLowestPositionWithAHigherId) {
  EXPECT_TRUE(rc::check([] {
    const Layout layout = any_layout();
    const Geometry geometry(layout);
    const std::uint64_t id = any_below(geometry.compose(layout.tick_count() - 1, 0, 0));
    const std::uint64_t worker = any_below(layout.worker_count());
    const Position position = geometry.first_above(id, worker);
    RC_ASSERT(geometry.compose(position, worker) > id);
    RC_ASSERT((position == 0 || geometry.compose(position - 1, worker) <= id));
  }));
}

TEST(Property, TextFormsRoundTripAndTheFixedOnesSort) {
  EXPECT_TRUE(rc::check([] {
    const Id a(any_bits());
    const Id b(any_bits());
    for (TextForm form : {TextForm::decimal, TextForm::hex, TextForm::base32}) {
      RC_ASSERT((Id::parse(a.to_string(form), form).value() == a));
      if (form != TextForm::decimal) RC_ASSERT((a < b) == (a.to_string(form) < b.to_string(form)));
    }
  }));
}

TEST(Property, AListOfDecimalsIsEachIdInTurn) {
  EXPECT_TRUE(rc::check([] {
    const std::string suffix = std::string("\",\" ").substr(0, any_below(5));
    std::vector<Id> ids;
    std::string expected;
    std::uint64_t bits = *rc::gen::element<std::uint64_t>(any_bits(), UINT64_MAX - 20'000, 0);
    for (std::uint64_t left = any_below(50); left > 0; --left) {
      bits += *rc::gen::element<std::uint64_t>(1, any_below(5000), 0 - any_below(5000));
      ids.emplace_back(bits);
      expected += std::to_string(bits) + suffix;
    }
    std::vector<char> buffer(ids.size() * decimal_list_stride);
    RC_ASSERT(std::string(buffer.data(), write_decimals(buffer.data(), ids, suffix)) == expected);
  }));
}

TEST(Property, TimesAndDurationsRoundTrip) {
  EXPECT_TRUE(rc::check([] {
    const Timestamp time(std::chrono::milliseconds(any_below(250'000'000'000'000)));
    RC_ASSERT((parse_time(format_time(time)).value() == time));
    const std::chrono::milliseconds duration(any_below(300'000'000'000) >> any_below(38));
    RC_ASSERT((parse_duration(format_duration(duration)).value() == duration));
  }));
}

TEST(Property, LinesDoNotDependOnHowTheBytesArrive) {
  EXPECT_TRUE(rc::check([] {
    const std::string utf16(
        "\xff\xfe"
        "a\0\r\0\n\0\x3d\xd8\x00\xde\r\0\xe9\0",
        16);
    const ByteSource all = bytes_from_memory(utf16);
    LineReader reader([&](std::span<char> buffer) { return all(buffer.first(1 + any_below(4))); },
                      100);
    for (const std::string expected : {"a", "\U0001F600", "\u00e9"}) {
      RC_ASSERT(std::string(reader.next_line().value().value()) == expected);
    }
    RC_ASSERT(!reader.next_line().value());
  }));
}

}  // namespace
}  // namespace firn::test
