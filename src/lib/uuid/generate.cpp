#include "lib/uuid/generate.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <ctime>

#include "lib/platform/hide_origin.hpp"
#include "lib/platform/made_once.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/system_clock.hpp"
#include "lib/uuid/millisecond_gate.hpp"
#include "lib/uuid/random_bits.hpp"
#include "lib/uuid/stamps.hpp"

namespace firn {
namespace {

/// How many UUIDs of a batch share one reading of the clock.
constexpr std::size_t uuids_per_clock_read = 4096;

// A forked child counts on from its parent; their random bits keep them apart.
constinit UuidStamps uuid_stamps;

struct UuidThread {
  MillisecondGate gate;
  Stash stamps;
  RandomBits random;
};

UuidThread& this_uuid_thread() {
  // It has no destructor, so other destructors may still make UUIDs as the thread ends.
  constinit thread_local UuidThread own;
  return hide_origin(own);
}

// time() only reads a word that the kernel keeps.
RandomBits& current_random_bits() {
  RandomBits& random = this_uuid_thread().random;
  random.make_current(std::time(nullptr));
  return random;
}

/// Writes the version and the variant over those bits of the two halves.
Uuid assemble_uuid(std::uint64_t version, std::uint64_t high, std::uint64_t low) {
  // A vector is stored in one piece, so the caller can load it without a stall.
  using Halves [[gnu::vector_size(16)]] = std::uint64_t;
  const Halves halves = {htobe64((high & ~0xf000ULL) | version << 12),
                         htobe64((low & ~0ULL >> 2) | 1ULL << 63)};
  return Uuid(std::bit_cast<Uuid::Bytes>(halves));
}

/// 48 bits of time, the version, 12 of the counter, the variant, 8 of the counter, 54 at random.
Uuid make_v7(std::uint64_t stamp, RandomBits& random) {
  const std::uint64_t high = stamp >> UuidStamps::counter_bits << 16 | (stamp >> 8 & 0xfff);
  return assemble_uuid(7, high, (stamp & 0xff) << 54 | random.take() >> 10);
}

Uuid make_v4(RandomBits& random) {
  const auto [high, low] = random.take<2>();
  return assemble_uuid(4, high, low);
}

struct UuidClock : SystemClock {
  UuidClock() : SystemClock(cheapest_counter(std::chrono::milliseconds(1), {}, true)) {}
};

std::uint64_t take_stamps(std::uint64_t count, UuidThread& thread) {
  const SystemClock& clock = made_once<UuidClock>();
  const std::int64_t unix_ms = thread.gate.now(clock);
  thread.random.make_current(unix_ms / 1000);
  return uuid_stamps.take(thread.stamps, unix_ms, count, [&] { return thread.random.take(); });
}

// Flattened, here and below, since a UUID costs little more than a few calls would.

[[gnu::noinline, gnu::flatten]] void write_batch_v7(std::span<Uuid> uuids) {
  UuidThread& thread = this_uuid_thread();
  while (!uuids.empty()) {
    const std::size_t count = std::min(uuids.size(), uuids_per_clock_read);
    std::uint64_t stamp = take_stamps(count, thread);
    for (Uuid& uuid : uuids.first(count)) uuid = make_v7(stamp++, thread.random);
    uuids = uuids.subspan(count);
  }
}

Uuid next_v7() {
  UuidThread& thread = this_uuid_thread();
  return make_v7(take_stamps(1, thread), thread.random);
}

}  // namespace

[[gnu::flatten]] Result<Uuid> uuid_v7() noexcept {
  return no_throw([]() -> Result<Uuid> { return next_v7(); });
}

// The C API asks for a single UUID as a batch of one.
[[gnu::flatten]] void write_uuids_v7(std::span<Uuid> uuids) {
  if (uuids.size() != 1) [[unlikely]]
    return write_batch_v7(uuids);
  uuids[0] = next_v7();
}

Result<void> fill_uuid_v7(std::span<Uuid> uuids) noexcept {
  return no_throw([&]() -> Result<void> {
    write_uuids_v7(uuids);
    return {};
  });
}

[[gnu::flatten]] Result<Uuid> uuid_v4() noexcept {
  return no_throw([]() -> Result<Uuid> { return make_v4(current_random_bits()); });
}

[[gnu::flatten]] void write_uuids_v4(std::span<Uuid> uuids) {
  RandomBits& random = current_random_bits();
  for (Uuid& uuid : uuids) uuid = make_v4(random);
}

Result<void> fill_uuid_v4(std::span<Uuid> uuids) noexcept {
  return no_throw([&]() -> Result<void> {
    write_uuids_v4(uuids);
    return {};
  });
}

}  // namespace firn
