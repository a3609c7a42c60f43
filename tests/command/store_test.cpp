#include <filesystem>

#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

class StoreCommand : public testing::Test {
 protected:
  Outcome firn(Arguments arguments) const {
    return run_firn(std::move(arguments), {{"FIRN_STATE_DIR", directory.path()}});
  }

  const TempDir directory;
};

TEST_F(StoreCommand, PrintsTheIdentityThatDoctorShowsAndAPinTakes) {
  EXPECT_THAT(firn({"store"}).err, HasSubstr("no identity yet"));
  EXPECT_THAT(firn({"doctor"}).out, HasSubstr("identity      none yet"));
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));

  ASSERT_EQ(firn({"next"}).status, 0);
  const std::string id = lines_of(firn({"store"}).out).at(0);
  EXPECT_THAT(firn({"doctor"}).out, HasSubstr("ok    identity      " + id));
  EXPECT_EQ(firn({"next", "--store-id", id}).status, 0);
  const Outcome refused = firn({"next", "--store-id", std::string(32, '0')});
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  const Environment pinned = {{"FIRN_STATE_DIR", directory.path()},
                              {"FIRN_STORE_ID", std::string(32, '0')}};
  EXPECT_EQ(run_firn({"init"}, pinned).status, 1);
  EXPECT_EQ(run_firn({"init", "--store-id", ""}, pinned).status, 0);
}

TEST_F(StoreCommand, AWipedStoreFailsTheDoctorUntilItsSequencesAreConfirmed) {
  ASSERT_EQ(firn({"next"}).status, 0);
  const std::string old_id = firn({"store"}).out;
  std::filesystem::remove(directory / "firn.db");
  const Outcome next = firn({"next"});
  EXPECT_EQ(next.status, 0);
  EXPECT_THAT(next.err, HasSubstr("it has been wiped"));
  EXPECT_NE(firn({"store"}).out, old_id);
  const Outcome wiped = firn({"doctor"});
  EXPECT_EQ(wiped.status, 1);
  EXPECT_THAT(wiped.out, HasSubstr("firn recover --confirm"));

  EXPECT_EQ(firn({"recover", "--confirm"}).status, 0);
  EXPECT_EQ(firn({"next"}).err, "");
  EXPECT_EQ(firn({"doctor"}).status, 0);
}

}  // namespace
}  // namespace firn::test
