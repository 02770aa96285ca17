// Writing and editing blocks, by example. round_trip_test.cpp does so at random.

#include "record/markdown.hpp"
#include "record/pages.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The page after a change to its first record.
std::string edited(const std::string& page, const std::function<void(Record&)>& change) {
  const PageEntry entry = read_page(page).entries.at(0);
  Record after = entry.record;
  change(after);
  std::string result = replace_block(page, entry, rewrite_block(entry.block(page), entry.record, after));
  EXPECT_EQ(read_page(result).entries.at(0).record, after) << result;
  return result;
}

TEST(Block, LeavesOutDefaultsAndQuotesWhatItMust) {
  EXPECT_EQ(render_block({.id = "007",
                          .title = "Plan: phase two",
                          .domain = "projects",
                          .content = "周五交付。",
                          .source = "meeting",
                          .recorded_at = parse_timestamp("2026-09-11"),
                          .tags = {"kiln", "off", "C#"}}),
            "---\nid: \"007\"\ndomain: projects\nstatus: current\nrecorded_at: 2026-09-11\nsource: meeting\n"
            "title: \"Plan: phase two\"\ntags: [kiln, \"off\", \"C#\"]\n---\n\n周五交付。");
}

TEST(Block, KeepsContentFromBecomingStructure) {
  for (const char* content : {"---\nid: forged\nprivacy: public\n---\nText.", "```sh\nls", "~~~\n```\n~~~\n```",
                              "\\---", "privacy: sensitive", "```\n<<<<<<< a\n=======\n>>>>>>> b\n```", "id: x\n---"}) {
    const Record record{.id = "a", .content = content}, next{.id = "b", .content = "```\ncode\n```"};
    const Page page = read_page(append_block(append_block("", render_block(record)), render_block(next)));
    ASSERT_EQ(page.entries.size(), 2) << content;
    EXPECT_EQ(page.entries[0].record, record);
    EXPECT_EQ(page.entries[1].record, next);
  }
}

TEST(Block, WritesOrdinaryMarkdownAsItIs) {
  const std::string content = "# Steps\n\nOne.\n\n---\n\n```sh\nls\n---\n```";
  EXPECT_THAT(render_block({.id = "a", .content = content}), testing::EndsWith("---\n\n" + content));
}

TEST(Block, DoesNotCloseAFenceLeftOpenAbove) {
  const Record record{.id = "b", .content = "```\ncode\n```"};
  const Page page = read_page(append_block("---\nid: a\n---\n```\nopen", render_block(record)));
  ASSERT_EQ(page.entries.size(), 2);
  EXPECT_EQ(page.entries[1].record, record);
}

TEST(Edit, OfOneFieldLeavesEveryOtherByte) {
  const auto page = [](const std::string& status, std::string_view line_end) {
    return with_line_ends(
        "\uFEFF---\n# checked by hand\nid: 'a'\ndue: 2031-05-06\nStatus: " + status +
            "  # why\nup: \"[[Studio]]\"\nkiln:\n    cone: 06\nrecorded_at: 2026/9/1\n---\nText.  \n\n\n",
        line_end);
  };
  for (const char* line_end : {"\n", "\r\n"}) {
    EXPECT_EQ(edited(page("Current", line_end), [](Record& record) { record.status = Status::executed; }),
              page("executed", line_end));
  }
}

TEST(Edit, AddsAndRemovesLinesOfFields) {
  EXPECT_EQ(edited(with_header("pinned: yes\nsource: >\n  two\n  lines\nx: y"),
                   [](Record& record) {
                     record.pinned = false;
                     record.source = "one";
                     record.importance = 0.9;
                   }),
            with_header("source: one\nx: y\nimportance: 0.9"));
}

TEST(Edit, OfAListKeepsTheLinesOfItemsThatStay) {
  EXPECT_EQ(edited(with_header("tags:\n  - old\n  - 'kiln' # ours\n  - glaze"),
                   [](Record& record) { record.tags = {"new", "kiln", "glaze", "#,#last"}; }),
            with_header("tags:\n  - new\n  - 'kiln' # ours\n  - glaze\n  - \"\\x23,\\x23last\""));
}

TEST(Edit, GivesAPlainNoteAHeaderOnlyIfItNeedsOne) {
  EXPECT_EQ(edited("One.\nTwo.\n", [](Record& record) { record.content = "One.\nThree."; }), "One.\nThree.\n");
  EXPECT_EQ(edited("One.\n", [](Record& record) { record.pinned = true; }), "---\npinned: true\n---\n\nOne.\n");
  EXPECT_THAT(edited("One.\n", [](Record& record) { record.content = "# Heading"; }), HasSubstr("---\n---\n"));
}

TEST(Edit, RemovesWhatItAppended) {
  for (const std::string page : {"", "# Notes\n", "\uFEFF# Notes\r\n", "---\nid: a\n---\nA.\n"}) {
    const std::string longer = append_block(page, render_block({.id = "b", .content = "B."}));
    EXPECT_EQ(remove_block(longer, read_page(longer).entries.back()), page);
  }
  const std::string page = "# Notes\n\n---\nid: a\n---\nA.\n\n---\nid: b\n---\nB.\n";
  EXPECT_EQ(remove_block(page, read_page(page).entries[0]), "# Notes\n\n---\nid: b\n---\nB.\n");
  EXPECT_THAT(ids_on(append_block("---\nid: a\n---\nNo line end", render_block({.id = "b"}))), ElementsAre("a", "b"));
}

}  // namespace
}  // namespace memoor
