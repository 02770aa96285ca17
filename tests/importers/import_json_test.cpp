#include "importers/import_json.hpp"

#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace memoor::importers {
namespace {

ImportRequest parse(const access::Client& caller, std::string_view body) {
  return must(read_import_request(caller, must(parse_json(body))));
}

TEST(ImportJson, RefusesEachItemOnItsOwn) {
  const auto request =
      parse(access::local_owner(), R"({"memories": [7, {"content": "Likes tea."}, {"title": "Tea"}]})");
  ASSERT_EQ(request.items.size(), 3U);
  EXPECT_EQ(refusal(request.items[0]).message, "It is not a JSON object.");
  EXPECT_EQ(std::get<Record>(must(request.items[1]).memory).content, "Likes tea.");
  EXPECT_EQ(refusal(request.items[2]).message, "It has no text.");
}

TEST(ImportJson, ReplacesAnItemsScopeBeforeCheckingIt) {
  const auto request =
      parse(access::local_owner(), R"({"scope": "user", "memories": [{"content": "Likes tea.", "scope": 7}]})");
  EXPECT_EQ(std::get<Record>(must(request.items.at(0)).memory).scope, "user");
}

TEST(ImportJson, GivesOtherClientsAnAddition) {
  const auto request =
      parse({.role = access::Role::propose}, R"({"memories": [{"content": "Likes tea.", "mood": 3}]})");
  const ImportItem item = must(request.items.at(0));
  EXPECT_EQ(std::get<Transaction>(item.memory).content, "Likes tea.");
  EXPECT_EQ(item.other_fields, R"({"mood":"3"})");
}

}  // namespace
}  // namespace memoor::importers
