#include <random>

#include "gateway/event_cutter.hpp"
#include "gateway/json_bytes.hpp"
#include "gateway/options.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace memoor::gateway {
namespace {

std::string random_text(std::mt19937& random, std::span<const std::string_view> pieces) {
  std::string text;
  for (auto left = random() % 12; left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

TEST(JsonBytes, ReadsAndExtendsStringsAsTheLibraryDoes) {
  constexpr auto kPieces =
      std::to_array<std::string_view>({"a", "\\", "\"", "\n", "\x01", "窑", "🌊", "}", "\\u", "/"});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the cases must repeat.
  for (int round = 0; round < 500; ++round) {
    const std::string key = random_text(random, kPieces);
    const std::string old = random_text(random, kPieces);
    const std::string more = random_text(random, kPieces);
    const std::string text = Json{{key, {old, -1.5, nullptr}}}.dump(round % 3 - 1, ' ', round % 2 == 0);
    const JsonNode root = must(read_object(text, 2));
    ASSERT_EQ(root[key].children.at(0).text(), old) << text;
    Splice splice(text);
    splice.append(root[key], "true");
    splice.extend(root[key].children[0], more);
    ASSERT_EQ(must(parse_json(splice.result())), (Json{{key, {old + more, -1.5, nullptr, true}}})) << text;
    for (size_t size = 0; size < text.size(); ++size) ASSERT_FALSE(read_object(text.substr(0, size), 2)) << text;
  }
}

TEST(JsonBytes, TakesWhatClientsReallySend) {
  const JsonNode root = must(read_object("\xEF\xBB\xBF{\"a\": 1, \"t\": NaN, \"a\": \"\\ud83c!\"}\r\n", 1));
  EXPECT_EQ(root["a"].text(), "\uFFFD!");
  for (const char* bad : {"", "[]", "{} {}", "{\"a\" 1}", "{\"a\":[1,]}", "{\"a\":[}}"}) {
    EXPECT_EQ(refusal(read_object(bad, 1)).code, Code::invalid_request) << bad;
  }
}

TEST(JsonBytes, CommentsAndTrailingCommasAreOnlyForSettings) {
  const std::string_view text = "{ // }\n\"a\": [1, /* ] */ 2,]}";
  EXPECT_FALSE(read_object(text, 2));
  const JsonNode root = scan_json(text, '{', {.is_jsonc = true}).value();
  EXPECT_EQ(root["a"].children.at(1).bytes, "2");
  EXPECT_TRUE(root["a"].has_trailing_comma && !root.has_trailing_comma);
  EXPECT_EQ(scan_json("{\"t\": NaN}", '{', {.is_jsonc = true}).error().offset, 6);
}

TEST(Events, ComeOutWholeHoweverTheyAreSplit) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the cases must repeat.
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string event = std::string("event: a").append(end).append("data: 灯塔").append(end).append(end);
    std::string stream;
    for (int count = 0; count < 200; ++count) stream += event;
    EventCutter cutter;
    std::string out;
    for (size_t at = 0; at < stream.size();) {
      const std::string piece = stream.substr(at, 1 + random() % 50);
      at += piece.size();
      out += cutter.take(piece);
      ASSERT_EQ(out.size(), at - at % event.size());
    }
    EXPECT_EQ(out, stream);
  }
}

}  // namespace
}  // namespace memoor::gateway
