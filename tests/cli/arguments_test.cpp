#include "cli/arguments.hpp"

#include "cli/commands.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace memoor::cli {
namespace {

using testing::HasSubstr;

Result<> nothing(const Context&) { return {}; }

auto parse(std::vector<std::string> words) {
  static const std::vector<Command> commands = {
      {.name = "note",
       .summary = "Take a note",
       .operands = {"TEXT..."},
       .options = {{"--scope", "SCOPE", "Where", "scope"}, {"--tags", "TAG,...", "Tags", "tags"}, kDryRunOption},
       .examples = "memoor note hello",
       .run = nothing,
       .heading = "Write"},
      {.name = "key", .summary = "Manage keys", .heading = "Access"},
      {.name = "key add", .operands = {"NAME", "[ROLE]"}, .run = nothing, .heading = "Commands"},
  };
  words.insert(words.begin(), "memoor");
  return parse_arguments(commands, words);
}

Arguments arguments(std::vector<std::string> words) { return std::get<Arguments>(must(parse(std::move(words)))); }

TEST(Arguments, TextStaysAsTyped) {
  for (const char* text : {"[a, b]", "-5 degrees", "- an item", "a=b", "key", "note", "周五，备份", "\"quoted\"",
                           "-h is short for help", "--scope takes a name"}) {
    const Arguments given = arguments({"note", text});
    EXPECT_EQ(given.text("TEXT"), text);
    EXPECT_EQ(given.request(), Json::object());
  }
}

TEST(Arguments, WordsJoinAroundOptions) {
  const Arguments given = arguments({"note", "one", "--scope", "user", "key", "--dry-run", "--", "--tags"});
  EXPECT_EQ(given.text("TEXT"), "one key --tags");
  EXPECT_EQ(given.request(), (Json{{"scope", "user"}, {"dry_run", true}}));
}

TEST(Arguments, ValuesStayAsTyped) {
  for (const char* value : {"[a, b]", "", "-1", "key", "a b"}) {
    EXPECT_EQ(arguments({"note", "x", "--scope", value}).find("--scope"), value);
  }
  EXPECT_EQ(arguments({"note", "x", "--scope=project:site"}).text("--scope"), "project:site");
}

TEST(Arguments, ListsMayBeRepeated) {
  const Arguments given = arguments({"note", "--tags", "a,b", "--tags", "c", "text"});
  EXPECT_EQ(given.text("--tags"), "a,b,c");
  EXPECT_EQ(given.text("TEXT"), "text");
  EXPECT_THAT(refusal(parse({"note", "x", "--scope", "a", "--scope", "b"})).message, HasSubstr("--scope"));
}

TEST(Arguments, GlobalOptionsGoAnywhere) {
  const Arguments given = arguments({"--home", "h", "key", "--vault", "v", "add", "phone", "--url", "u"});
  EXPECT_EQ(given.command().name, "key add");
  EXPECT_EQ(given.text("--home") + given.text("--vault") + given.text("--url"), "hvu");
  EXPECT_EQ(given.text("NAME"), "phone");
  EXPECT_FALSE(given.has("ROLE"));
}

TEST(Arguments, MistakesAreNamed) {
  EXPECT_EQ(refusal(parse({"noet"})).hint, "Did you mean `note`?");
  EXPECT_EQ(refusal(parse({"key", "ad"})).hint, "Did you mean `add`?");
  EXPECT_EQ(refusal(parse({"note", "x", "--scop=user"})).hint, "Did you mean `--scope`?");
  EXPECT_EQ(refusal(parse({"note"})).message, "`memoor note` needs TEXT.");
  EXPECT_THAT(refusal(parse({"note", "x", "--scope"})).message, HasSubstr("--scope"));
  EXPECT_THAT(refusal(parse({"key", "add", "a", "b", "c"})).message, HasSubstr("did not expect"));
  EXPECT_THAT(refusal(parse({"note", "\xB1\xB8"})).message, HasSubstr("UTF-8"));
}

TEST(Arguments, AForgottenValueDoesNotSwallowAnOption) {
  EXPECT_THAT(refusal(parse({"note", "x", "--scope", "--dry-run"})).message, HasSubstr("--scope"));
}

TEST(Arguments, HelpIsForTheCommandNamed) {
  const auto help = [](std::vector<std::string> words) { return std::get<std::string>(must(parse(std::move(words)))); };
  EXPECT_THAT(help({}), HasSubstr("Manage keys"));
  EXPECT_THAT(help({"key"}), HasSubstr("Usage: memoor key [OPTIONS] COMMAND"));
  EXPECT_THAT(help({"note", "--help"}), testing::AllOf(HasSubstr("--scope SCOPE"), HasSubstr("memoor note hello")));
}

}  // namespace
}  // namespace memoor::cli
