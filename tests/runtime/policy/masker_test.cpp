#include "runtime/policy/masker.hpp"

#include "runtime/policy/credential_fields.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace reeve;

namespace {

constexpr std::string_view long_secret = "sk-live/9fK2 mQ7xR4tV8wZ1";

masker hiding(std::initializer_list<std::string_view> secrets) {
  masker made;
  for (const auto secret : secrets)
    made.add(secret);
  return made;
}

std::string masked(const masker& secrets, std::string text) {
  secrets.hide(text);
  return text;
}

bool names_credential(std::string_view text) {
  std::vector<std::string> found;
  return find_credentials(*parse_json(text), found);
}

} // namespace

TEST_CASE("a short secret is hidden only where it stands alone") {
  const auto secrets = hiding({"5432", "ab"});
  CHECK(masked(secrets, "port=5432, ab.") == "port=********, ********.");
  CHECK(masked(secrets, R"(%225432%22 \n5432)") == R"(%22********%22 \n********)");
  for (const std::string kept : {"154321", "5432.50", "1.5432", "x5432", "about", "543…"})
    CHECK(masked(secrets, kept) == kept);
}

TEST_CASE("a long secret is hidden whole, in any spelling, and never in part") {
  const auto secrets = hiding({long_secret, "9fK2"});
  for (const auto* spelling : {"sk-live/9fK2 mQ7xR4tV8wZ1", "sk-live%2F9fK2%20mQ7xR4tV8wZ1",
                               "sk-live%2F9fK2+mQ7xR4tV8wZ1", R"(sk-live\/9fK2 mQ7xR4tV8wZ1)"})
    CHECK(masked(secrets, std::string{"a"} + spelling + "z") == "a********z");
  for (std::size_t length = 1; length < long_secret.size(); ++length) {
    const auto guess = std::string{long_secret.substr(0, length)} + "…";
    CHECK(masked(hiding({long_secret}), guess) == guess);
  }
}

TEST_CASE("each of ten thousand secrets with one prefix is found") {
  masker secrets;
  const auto secret = [](int number) { return "sk-project-key-" + std::to_string(number) + "-x"; };
  for (int number = 0; number < 10'000; ++number)
    secrets.add(secret(number), long_secret_bytes);
  secrets.add("short", long_secret_bytes);
  for (int number = 0; number < 10'000; number += 97)
    CHECK(masked(secrets, "short " + secret(number)) == "short ********");
  CHECK_FALSE(secrets.finds(secret(10'000)));
}

TEST_CASE("text in pieces is masked as the whole is, and held back whatever it begins") {
  const auto secrets = hiding({long_secret, "5432"});
  const auto whole =
      "É " + std::string{long_secret} + ", 154321 or 5432, sk-live/ " + std::string(100, '.') + " ";
  std::mt19937 chance{1}; // NOLINT(cert-msc51-cpp, cert-msc32-c): the test must repeat.
  for (int round = 0; round < 200; ++round) {
    std::string pending;
    std::string shown;
    for (std::size_t at = 0, size = 0; at < whole.size(); at += size) {
      size = 1 + chance() % 9;
      shown += secrets.take_safe(pending.append(whole.substr(at, size)));
    }
    REQUIRE(shown + pending == masked(secrets, whole));
  }
  std::string right = "one two sk-live/9f";
  std::string wrong = "one two sk-live/zz";
  CHECK(secrets.take_safe(right) == secrets.take_safe(wrong));
}

TEST_CASE("a message keeps no start of a secret that was cut") {
  CHECK(hiding({long_secret}).without_cut_ends("it said: bad key sk-live/9fK2 mQ7… then") ==
        "it said: bad key … then");
  CHECK(masker{}.without_cut_ends("a long wor…") == "a long wor…");
}

TEST_CASE("a field is a credential by its name, and a page's token is none") {
  for (const auto* text :
       {R"({"a": [{"accessToken": "x"}]})", R"({"client_secret": "x"})", R"({"X-API-KEY": "x"})",
        R"({"token": "0123456789abcdef"})", R"({"authorization": "Bearer x"})",
        R"("https://a.example/?access_token=0123456789&b=1")"})
    CHECK(names_credential(text));
  for (const auto* text :
       {R"({"next_page_token": "0123456789abcdef"})", R"({"token": "USDC"})", R"({"password": ""})",
        R"({"token_type": "Bearer"})", R"({"authorization": "iauth_1"})", R"({"secret": true})",
        R"({"max_tokens": "100"})", R"({"password": "secrets.DB"})",
        R"({"X-Api-Key": "[redacted]"})", R"("?pageToken=0123456789abcdef")"})
    CHECK_FALSE(names_credential(text));
}
