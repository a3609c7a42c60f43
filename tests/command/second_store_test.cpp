// A store that is a copy, that cannot last, or that a slip has made beside another.
#include <unistd.h>

#include <filesystem>
#include <functional>
#include <set>

#include "generator/embedded.hpp"
#include "support/calm_store.hpp"
#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class SecondStore : public testing::Test {
 protected:
  /// On a host that has never seen the store.
  static Outcome firn(const std::string& path, Arguments arguments) {
    return run_firn(std::move(arguments),
                    {{"FIRN_STORE", "sqlite:" + path}, {"FIRN_SEQUENCE_CHECK", "100ms"}});
  }

  static void expect_ids_but_no_numbers(const std::string& path, const char* doctor_says) {
    EXPECT_THAT(firn(path, {"doctor"}).out, ContainsRegex(doctor_says));
    const Outcome ids = firn(path, {"next"});
    EXPECT_EQ(ids.status, 0) << ids.err;
    EXPECT_THAT(ids.err, HasSubstr("may have forgotten writes"));
    ASSERT_EQ(firn(path, {"sequence", "create", "orders"}).status, 0);
    const Outcome refused = firn(path, {"sequence", "next", "orders"});
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr("firn sequence advance orders --to N"));
    EXPECT_EQ(firn(path, {"doctor"}).status, 1);

    ASSERT_EQ(firn(path, {"sequence", "advance", "orders", "--to", "500", "--yes"}).status, 0);
    std::string number;  // It comes once the hold has ended.
    EXPECT_TRUE(eventually(
        [&] { return !(number = firn(path, {"sequence", "next", "orders"}).out).empty(); }));
    EXPECT_EQ(number, "500\n");
  }

  /// Of 24 numbers out of 512 at random, fewer than 17 differ less than once in ten million runs.
  static void expect_numbers_to_be_scattered(const std::function<void(const TempDir&)>& prepare) {
    std::set<std::uint64_t> in_doubt;
    std::set<std::uint64_t> in_calm;
    for (int store = 0; store < 24; ++store) {
      const TempDir host;
      prepare(host);
      Options options = embedded_in(host);
      options.on_event = [](const Event&) {};
      in_doubt.insert(Generator::open(options).value().status().workers.at(0));
      make_calm(options);
      in_calm.insert(Generator::open(options).value().status().workers.at(0));
    }
    EXPECT_GE(in_doubt.size(), 17U);
    EXPECT_GE(in_calm.size(), 17U);
  }

  const TempDir directory;
  const std::string original = directory / "firn.db";
};

TEST_F(SecondStore, ACopiedFileGivesIdsButNoSequenceNumbers) {
  ASSERT_EQ(firn(original, {"sequence", "create", "orders"}).status, 0);
  ASSERT_EQ(firn(original, {"sequence", "next", "orders"}).out, "1\n");
  std::filesystem::copy_file(original, directory / "copy.db");
  expect_ids_but_no_numbers(directory / "copy.db", "FAIL  memory .* copied");
  EXPECT_EQ(firn(original, {"sequence", "next", "orders"}).out, "2\n");
  EXPECT_THAT(firn(original, {"doctor"}).out, HasSubstr("ok    memory"));
}

TEST_F(SecondStore, AFileThatOnlyOneWriteHasMadeIsToldFromItsCopyToo) {
  ASSERT_EQ(firn(original, {"init"}).status, 0);
  std::filesystem::copy_file(original, directory / "copy.db");
  expect_ids_but_no_numbers(directory / "copy.db", "FAIL  memory .* copied");
}

TEST_F(SecondStore, AFileThatIsRenamedIsTheSameStore) {
  ASSERT_EQ(firn(original, {"sequence", "create", "orders"}).status, 0);
  ASSERT_EQ(firn(original, {"sequence", "next", "orders"}).out, "1\n");
  std::filesystem::rename(original, directory / "renamed.db");
  EXPECT_EQ(firn(directory / "renamed.db", {"sequence", "next", "orders"}).out, "2\n");
}

TEST_F(SecondStore, OneInMemoryGivesIdsButNoSequenceNumbers) {
  std::string in_memory = "/dev/shm/firn-test-XXXXXX";
  if (mkdtemp(in_memory.data()) == nullptr) GTEST_SKIP() << "this system has no /dev/shm";
  expect_ids_but_no_numbers(in_memory + "/firn.db", "FAIL  memory .* tmpfs");
  std::filesystem::remove_all(in_memory);
}

TEST_F(SecondStore, NewStoresSeldomGiveTheSameWorkerNumber) {
  expect_numbers_to_be_scattered([](const TempDir&) {});
}

TEST_F(SecondStore, CopiesInAnImageSeldomGiveTheSameWorkerNumber) {
  ASSERT_EQ(firn(original, {"next"}).status, 0);
  expect_numbers_to_be_scattered(
      [&](const TempDir& host) { std::filesystem::copy_file(original, host / "firn.db"); });
}

}  // namespace
}  // namespace firn::test
