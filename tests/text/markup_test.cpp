#include "text/markup.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

std::string repeated(std::string_view piece, size_t times) {
  std::string text;
  for (; times > 0; --times) text += piece;
  return text;
}

TEST(Markup, LeavesOutWhatEditorsWriteForThemselves) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"Fire <!-- later -->slowly.", "Fire slowly."},
      {"One\n%%\nhidden\n%%\nTwo", "One\nTwo"},
      {"One\n```dataview\nLIST FROM #glaze\n```\nTwo", "One\nTwo"},
      {"Due <% tp.date.now() %>today", "Due today"},
      {"Cone `= this.cone`six", "Cone six"},
      {"Wedge it. ^a1b2c3", "Wedge it. "},
      {"- Trim\n  id:: 6650c3a1-1111-2222-3333-444455556666\n  collapsed:: true\n- Dry", "- Trim\n- Dry"},
      {"- Trim\n  :LOGBOOK:\n  CLOCK: [2025-06-18]\n  :END:\n- Dry", "- Trim\n- Dry"},
      {"- See ((6650c3a1-1111-2222-3333-444455556666))\n- {{query (todo now)}}\n- Dry", "- See \n- Dry"},
      {"- Trim\n- Meeting\n  template:: meeting\n  - Agenda\n- Dry", "- Trim\n- Dry"},
      {"<svg>\n<path d=\"M0 0\"/>\n</svg>\nA bowl", "A bowl"},
  };
  for (const auto& [text, prose] : cases) EXPECT_EQ(without_markup(text), prose) << text;
}

TEST(Markup, KeepsProseAndCodeThatLookLikeIt) {
  for (const char* text :
       {"Write `<!-- this -->` for a comment.", "```html\n<!-- kept -->\n```", "Text\n\n    %% indented code %%",
        "An open <!-- comment", "2^1000000 is large", "std::vector and cone:: 6", "<%= user.name %>",
        "```dataview\nnever closed", "Silica is 30%% of it.\n\nThe kiln is called Heron.\n\nFlux is 5%% of it."}) {
    EXPECT_EQ(without_markup(text), text);
  }
}

TEST(Markup, KeepsTheWordsOfALink) {
  EXPECT_EQ(without_link_targets("See [the chart](https://example.com/a_(b)) ![[bowl.png|200]]and [[Celadon]]"),
            "See the chart and [[Celadon]]");
  EXPECT_EQ(without_link_targets(R"(<span style="color:red">Hot</span> at https://example.com)"),
            "Hot at https://example.com");
  for (const char* text : {"`[a](b.c)`", "table[row](x)", "vector<int>"}) EXPECT_EQ(without_link_targets(text), text);
}

TEST(Markup, LeavesOutEncodedData) {
  const std::string data = repeated("iVBORw0KGgoAAAANSUhEUg", 4);
  EXPECT_EQ(without_encoded_data("![](data:image/png;base64," + data + ") A bowl", 1'000), "![](data:…) A bowl");
  EXPECT_EQ(without_encoded_data("Scan:\n" + repeated(data + "\n", 3) + "Done.", 200), "Scan:\n…\nDone.");
  for (const std::string& text : {data.substr(0, 70), repeated("9f86d081884c7d65", 8), repeated("/srv/edge/app", 9)})
    EXPECT_EQ(without_encoded_data(text, 80), text);
}

TEST(Markup, TakesLinearTimeOnOpenersThatNeverClose) {
  for (const char* opener : {"<!-- ", "<% ", "{{query ", "((", "[a](", "^"}) {
    const std::string text = repeated(opener, 200'000);
    EXPECT_EQ(without_link_targets(without_markup(text)).size(), text.size()) << opener;
  }
}

}  // namespace
}  // namespace memoor
