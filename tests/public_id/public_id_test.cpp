#include <fmt/core.h>

#include <bit>
#include <set>
#include <thread>

#include <firn/binding.h>
#include <firn/public_id.hpp>

#include "lib/public_id/ff1.hpp"
#include "public_id/vectors.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;
using testing::Not;

template <unsigned Radix, unsigned Digits>
void expect_nist_sample(std::string_view tweak, const std::string& plain,
                        const std::string& hidden) {
  const auto number = [](const std::string& digits) {
    Bits128 value = 0;
    for (const char digit : digits)
      value = value * Radix + std::stoul(std::string(1, digit), nullptr, Radix);
    return value;
  };
  AesKey::Bytes bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(std::stoul(second_key.substr(2 * i, 2), nullptr, 16));
  }
  const Ff1<Radix, Digits> cipher(AesKey(bytes), tweak);
  EXPECT_TRUE(cipher.encrypt(number(plain)) == number(hidden)) << hidden;
  EXPECT_TRUE(cipher.decrypt(number(hidden)) == number(plain)) << hidden;
}

TEST(PublicIds, TheCipherGivesNistsSamplesForAes256) {
  expect_nist_sample<10, 10>("", "0123456789", "6657667009");
  expect_nist_sample<10, 10>("9876543210", "0123456789", "1001623463");
  expect_nist_sample<36, 19>("7777pqrs777", "0123456789abcdefghi", "xs8a0azh2avyalyzuwd");
}

TEST(PublicIds, GiveTheSharedVectorsInCppAndC) {
  const auto rows = vectors("public_ids.tsv");
  ASSERT_GT(rows.size(), 20U);
  for (const auto& row : rows) {
    const Id id = Id::parse(row[2]).value();
    const PublicIds keys = PublicIds::from_keys(row[0]).value();
    EXPECT_EQ(keys.to_public(id, row[1]).value(), row[3]);
    EXPECT_EQ(keys.from_public(row[3], row[1]).value(), id);

    firn_public_ids* handle = nullptr;
    std::array<char, FIRN_TEXT_SIZE> text{};
    std::int64_t read = -1;
    ASSERT_EQ(firn_public_ids_from_keys(row[0].c_str(), &handle, nullptr), FIRN_OK);
    firn_to_public(handle, id.value(), row[1].c_str(), text.data(), text.size(), nullptr);
    firn_from_public(handle, row[3].c_str(), row[1].c_str(), &read, nullptr);
    firn_public_ids_free(handle);
    EXPECT_EQ(text.data(), row[3]);
    EXPECT_EQ(read, id.value());
  }
}

TEST(PublicIds, NeighboursAndPrefixesGiveUnrelatedTexts) {
  const PublicIds keys = PublicIds::from_keys(first_key).value();
  const auto bits = [&](std::uint64_t id, std::string_view prefix) {
    const std::string text = keys.to_public(Id(id), prefix).value();
    return static_cast<std::uint64_t>(*read_crockford(text.substr(prefix.size() + 1)));
  };
  constexpr int count = 5000;
  std::set<std::uint64_t> seen;
  double from_neighbour = 0;
  double from_user = 0;
  for (std::uint64_t id = 0; id < count; ++id) {
    seen.insert(bits(id, "ord"));
    from_neighbour += std::popcount(bits(id, "ord") ^ bits(id + 1, "ord"));
    from_user += std::popcount(bits(id, "ord") ^ bits(id, "user"));
  }
  EXPECT_EQ(std::ssize(seen), count);
  EXPECT_NEAR(from_neighbour / count, 32, 0.5);
  EXPECT_NEAR(from_user / count, 32, 0.5);
}

TEST(PublicIds, OldTextsConvertAfterARotationInEveryThread) {
  const PublicIds old_keys = PublicIds::from_keys(first_key).value();
  const PublicIds both = PublicIds::from_keys(second_key + '\n' + first_key).value();
  const auto check = [&] {
    for (std::uint64_t bits = UINT64_MAX - 300; bits != 0; ++bits) {
      const std::string old_text = old_keys.to_public(Id(bits), "ord").value();
      const std::string new_text = both.to_public(Id(bits), "ord").value();
      EXPECT_EQ(both.from_public(old_text, "ord").value(), Id(bits));
      EXPECT_EQ(both.from_public(new_text, "ord").value(), Id(bits));
      EXPECT_TRUE(failed(old_keys.from_public(new_text, "ord"), ErrorCode::invalid_argument,
                         "not in public_key_file"));
    }
  };
  const std::jthread other(check);
  check();
}

TEST(PublicIds, AMistypedTextOrAnotherPrefixIsRefused) {
  const PublicIds keys = PublicIds::from_keys(first_key).value();
  const std::string text = keys.to_public(Id(1042), "ord").value();
  for (std::size_t at = 4; at < text.size(); ++at) {
    for (const char digit : crockford_lower) {
      std::string typed = text;
      typed[at] = digit;
      EXPECT_EQ(keys.from_public(typed, "ord").has_value(), typed == text) << typed;
    }
  }
  const auto refusal = ErrorCode::invalid_argument;
  EXPECT_TRUE(failed(keys.from_public(text, "user"), refusal, "must start with user_"));
  EXPECT_TRUE(failed(keys.from_public("user" + text.substr(3), "user"), refusal, "mistyped"));
  EXPECT_TRUE(failed(keys.from_public(text + "0", "ord"), refusal, "18 lower-case digits"));
  EXPECT_TRUE(failed(keys.from_public("1042", "ord"), refusal, "no prefix"));
  for (const char* prefix : {"", "Ord", "_ord", "ord_", "ord1"}) {
    EXPECT_TRUE(failed(keys.to_public(Id(1), prefix), refusal, "cannot be a prefix"));
  }
}

TEST(PublicIds, AKeyFileIsReadAsPeopleSaveIt) {
  const TempDir directory;
  const Options options = {.public_key_file = directory / "keys"};
  const std::string expected = PublicIds::from_keys(first_key)->to_public(Id(7), "a").value();
  const std::vector<std::string> files = {
      "\xef\xbb\xbf" + first_key + "\r\n" + second_key + "\r\n", first_key + '\r' + second_key,
      "# newest first\n\n  " + first_key + "  # 2026\n" + first_key,
      std::string("000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F")};
  for (const std::string& saved : files) {
    write_file(options.public_key_file, saved);
    EXPECT_EQ(PublicIds::open(options).value().to_public(Id(7), "a").value(), expected);
  }
}

TEST(PublicIds, ABadKeyIsNamedByItsLineAndNeverShown) {
  for (const std::string& bad :
       {second_key.substr(1), second_key + "0", "x" + second_key.substr(1), "key=" + second_key}) {
    const auto keys = PublicIds::from_keys(fmt::format("{}\n{}", first_key, bad));
    ASSERT_TRUE(failed(keys, ErrorCode::invalid_argument, "line 2"));
    EXPECT_THAT(keys.error().message(), Not(HasSubstr("aed2a6")));
  }
  EXPECT_TRUE(failed(PublicIds::from_keys("# none\n"), ErrorCode::invalid_argument, "no key"));
  EXPECT_TRUE(failed(PublicIds::open({}), ErrorCode::invalid_argument, "firn keygen"));
}

TEST(PublicIds, TwoKeysWithOneMarkAreRefused) {
  std::string lines;
  for (int key = 0; key < 300; ++key) lines += fmt::format("{:064x}\n", key);
  EXPECT_TRUE(failed(PublicIds::from_keys(lines), ErrorCode::invalid_argument, "alike"));
}

}  // namespace
}  // namespace firn::test
