#include "record/layout.hpp"

#include "helpers/testing.hpp"
#include "record/page.hpp"
#include "record/starter.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

TEST(Target, IsAPageOfTheVaultInComposedForm) {
  for (const char* path : {"domains/projects.md", "读书/2026 笔记.MD", "Work/index.md", "console.md"}) {
    EXPECT_EQ(must(parse_target(path)), path);
    EXPECT_TRUE(is_record_path(path)) << path;
  }
  EXPECT_EQ(must(parse_target("cafe\u0301.md")), "café.md");
}

TEST(Target, CannotReachAnythingElse) {
  for (const char* path : {"",
                           "../a.md",
                           "domains/../../a.md",
                           "/tmp/a.md",
                           "~/a.md",
                           "C:/a.md",
                           "domains\\a.md",
                           "a//b.md",
                           "．．/a.md",
                           ".git/a.md",
                           "a/.GIT/b.md",
                           "\u200c.git/a.md",
                           "GIT~1/a.md",
                           "POLICY.md",
                           "policy.MD",
                           "Index.md",
                           "Audit/a.md",
                           "transactions/inbox/a.md",
                           "SUPERSEDED/a.md",
                           "CON.md",
                           "a/nul.x.md",
                           "com¹/a.md",
                           "a./b.md",
                           "a /b.md",
                           "a.md:x.md",
                           "a\nb.md",
                           "a\u202eb.md",
                           "a.txt",
                           "\xB1\xB8.md"}) {
    EXPECT_EQ(refusal(parse_target(path)).code, Code::path_outside_vault) << path;
  }
  EXPECT_THAT(refusal(parse_target(std::string(201, 'a') + ".md")).message, testing::HasSubstr("200 bytes"));
}

TEST(Layout, SkipsWhatHoldsNoRecords) {
  for (const char* path : {".obsidian/a.md", "a/.trash/b.md", "a/.b.md", "../a.md", "/a.md", "audit/a.md",
                           "transactions/inbox/a.md", "INDEX.md", "POLICY.md", "a.png"}) {
    EXPECT_FALSE(is_record_path(path)) << path;
  }
  EXPECT_TRUE(is_record_path("superseded/a.md"));
  for (const auto& [path, text] : starter_files()) {
    if (!is_record_path(path)) continue;
    const Page page = parse_page(path, text);
    EXPECT_TRUE(page.entries.empty() && page.problems.empty()) << path;
  }
}

TEST(Layout, GivesEachDomainAFolder) {
  for (const char* domain : {"projects", "decisions", "sessions", "读书"}) {
    EXPECT_EQ(domain_of_path(folder_of_domain(domain) + "/01/a.md"), domain);
  }
  EXPECT_EQ(domain_of_path("Domains/People.md"), "people");
  EXPECT_EQ(domain_of_path("Journal/a.md"), "");
  EXPECT_EQ(must(parse_domain(" Projects ")), "projects");
  for (const char* name : {"", "..", "a/b", "a b", "NUL", "superseded"}) EXPECT_FALSE(parse_domain(name)) << name;
}

TEST(FileStem, IsTheSameForNamesThatSomeDiskTakesForTheSame) {
  for (const char* text : {"Glaze Log", "GLAZE-LOG", "ｇｌａｚｅ log!"}) EXPECT_EQ(file_stem(text), "glaze-log");
  EXPECT_EQ(file_stem("cafe\u0301"), "café");
  EXPECT_EQ(file_stem("CAFÉ"), "café");
}

TEST(FileStem, IsValidEverywhere) {
  EXPECT_EQ(file_stem("CON"), "con-note");
  EXPECT_EQ(file_stem("a/b: c?"), "a-b-c");
  EXPECT_EQ(file_stem("../🌊"), "note");
  std::string title;
  for (int count = 0; count < 120; ++count) title += "塔";
  for (const std::string& text : {title, "a " + title, std::string(5'000, 'x'), std::string("\xB1\xB8 .git")}) {
    const std::string stem = file_stem(text);
    EXPECT_TRUE(!stem.empty() && stem.size() <= 80 && is_utf8(stem)) << stem;
    EXPECT_TRUE(parse_target("domains/notes/" + stem + ".md")) << stem;
  }
}

}  // namespace
}  // namespace memoor
