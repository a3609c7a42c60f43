// Follows docs/restoring.md where no running process remembers what the store has forgotten.
// tests/cluster restores every kind of store under a running fleet.
#include "support/check.hpp"
#include "support/manual.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

class Restoring : public testing::Test {
 protected:
  void SetUp() override {
    firn({"sequence", "create", "invoices", "--strict"});
    firn({"sequence", "create", "unused", "--namespace", "billing"});
    follow("Back up");
    ASSERT_EQ(lines_of(firn({"sequence", "next", "invoices", "-n", "100"}).out).back(), "100");
  }

  /// Each run is on a host that has never seen the store.
  Outcome firn(const Arguments& arguments) const { return run_firn(arguments, variables); }

  std::string follow(const std::string& step) const {
    return run_script(manual_block("restoring.md", "# " + step + "\n"), variables);
  }

  void expect_refusals_until_the_page_is_followed() const {
    EXPECT_EQ(firn({"next"}).status, 0);
    const Arguments invoice = {"sequence", "next", "invoices"};
    const Arguments other = {"sequence", "next", "unused", "--namespace", "billing"};
    const Outcome refused = firn(invoice);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr("`firn sequence advance invoices --to N`"));

    follow("Advance");
    EXPECT_EQ(first_answer(invoice), "101\n");
    EXPECT_THAT(firn(other).err, HasSubstr("`firn sequence advance unused"));
    follow("Confirm");
    EXPECT_EQ(first_answer(other), "1\n");
  }

  std::string first_answer(const Arguments& arguments) const {
    Outcome outcome;
    EXPECT_TRUE(eventually([&] { return (outcome = firn(arguments)).status == 0; })) << outcome.err;
    return outcome.out;
  }

  TempDir files;
  Environment variables = {{"FIRN_STORE", "sqlite:" + files / "firn.db"},
                           {"FIRN_SEQUENCE_CHECK", "300ms"},
                           {"STORE_FILE", files / "firn.db"},
                           {"BACKUP", files / "backup"},
                           {"NAME", "invoices"},
                           {"HIGHEST", "100"}};
};

TEST_F(Restoring, FirnSeesAFileThatWasPutInPlace) {
  follow("Restore");
  expect_refusals_until_the_page_is_followed();
}

TEST_F(Restoring, RecoverTellsOfWhatFirnCannotSee) {
  // As a snapshot of the disk does, this keeps the file's identity.
  run_script(R"(cat "$BACKUP" > "$STORE_FILE")", variables);
  EXPECT_THAT(follow("Recover"), testing::ContainsRegex("billing +0 +1"));
  expect_refusals_until_the_page_is_followed();
}

}  // namespace
}  // namespace firn::test
