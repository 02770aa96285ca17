#include "record/request_file.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(PastedJson, IsFoundHoweverAChatFencedIt) {
  for (const char* text : {"[\"```\"]", "Here:\n````json\n[\"```\"]\n````\nDone.", "~~~\n[\"```\"]\n~~~",
                           "```json\n[\"```\"]", "1. Save:\n     ```json\n     [\"```\"]\n     ``` Done.",
                           "- ```json\n  [\"```\"]\n  ```", "```a``` is inline.\n~~~~~~\n```\n[\"```\"]\n```"}) {
    EXPECT_EQ(dump(must(parse_pasted_json(text))), "[\"```\"]") << text;
  }
}

TEST(PastedJson, MustBeOneBlock) {
  EXPECT_EQ(refusal(parse_pasted_json("```\n1\n```\n```\n2")).message, "The file has more than one code block.");
  EXPECT_EQ(refusal(parse_pasted_json("a\n```\n\n```")).message, "The file holds no transaction.");
  EXPECT_THAT(refusal(parse_pasted_json("a\r\n```\r\n[1,\r\n]\r\n```")).message, testing::HasSubstr("at line 4,"));
}

TEST(RequestFile, AProblemIsAtTheLineOfItsItemAndKey) {
  const std::string list = "[\n{\"scope\": \"} ``` {\"},\n{\n\"scope\": 1}\n]";
  const auto line = [](const std::string& text, const char* message) {
    return problem_from("a.md", text, {Code::invalid_request, message}).line;
  };
  EXPECT_EQ(line(list, "Item 2 of 2: It is wrong."), 3);
  EXPECT_EQ(line(list, "Item 2 of 2: `scope` is wrong."), 4);
  EXPECT_EQ(line("See [1]:\n```json\n{\"transactions\": " + list + "}\n```", "Item 2 of 2: `scope` is wrong."), 6);
  EXPECT_EQ(line(list, "`scope` is wrong."), 2);
}

}  // namespace
}  // namespace memoor
