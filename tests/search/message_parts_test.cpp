#include "search/rank/message_parts.hpp"

#include "helpers/testing.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> parts_of(std::string_view message, std::string_view context = "") {
  std::vector<std::string> texts;
  for (const MessagePart& part : split_message(message, context)) texts.push_back(part.text);
  return texts;
}

std::string repeated(const std::string& text, size_t times) { return join(std::vector(times, text), ""); }

TEST(MessageParts, AShortMessageIsAlsoJoinedToItsContext) {
  EXPECT_THAT(parts_of(" and his birthday? "), ElementsAre("and his birthday?"));
  EXPECT_THAT(parts_of("那第二个呢", "我有哪两张卡"), ElementsAre("那第二个呢", "我有哪两张卡\n那第二个呢"));
  EXPECT_THAT(parts_of("", "anything"), ElementsAre(""));
}

TEST(MessageParts, AQuestionAndAnErrorAreFoundAnywhereInALongMessage) {
  const std::string filler = repeated("The committee met and noted the report. ", 50);
  const auto parts = parts_of(filler + "Who is my dentist? " + filler + "\n```\nError: port in use\n```\n" + filler);
  EXPECT_THAT(parts, Contains("Who is my dentist?"));
  EXPECT_THAT(parts, Contains(HasSubstr("Error: port in use")));
  EXPECT_THAT(parts_of(repeated("会议纪要已经发给大家。", 900) + "猫的疫苗什么时候打"),
              Contains(HasSubstr("猫的疫苗")));
}

TEST(MessageParts, NoExcerptIsBlank) {
  for (size_t length = 215; length < 235; ++length) {
    const std::string message = repeated(std::string(length, 'x') + " \n\n", 3);
    EXPECT_THAT(parts_of(message), testing::Not(Contains(""))) << length;
  }
}

TEST(MessageParts, AnyMessageGivesAFewPartsOfWholeCharacters) {
  for (const char* piece : {"x", "猫", "?", "\n", "```\n", "🙂 "}) {
    const auto parts = parts_of(repeated(piece, 20'000));
    EXPECT_GE(parts.size(), 1);
    EXPECT_LE(parts.size(), 9);
    for (const std::string& part : parts) EXPECT_TRUE(is_utf8(part)) << piece;
  }
}

}  // namespace
}  // namespace memoor::search
