// Reading pages as people save them.

#include "record/markdown.hpp"
#include "record/pages.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view kKeptByHand = R"(# Projects

Prose of the page's own.

---
id: project-alpha-deadline
domain: projects
status: current
recorded_at: 2026-09-11
source: approved-meeting-note
supersedes: project-alpha-deadline-2026-08
confidence: verified
---

Project Alpha 的当前交付日期为 2026-10-15。

---
title: Beta
id: beta
---
One.

---

```yaml
---
id: example
---
```
)";

std::string repeated(std::string_view piece, size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST(Page, HoldsRecordsInARow) {
  const Page page = read_page(kKeptByHand);
  EXPECT_THAT(page.problems, IsEmpty());
  ASSERT_EQ(page.entries.size(), 3);
  EXPECT_EQ(page.entries[0].record.content, "# Projects\n\nProse of the page's own.");
  EXPECT_EQ(page.entries[1].record, (Record{.id = "project-alpha-deadline",
                                            .domain = "projects",
                                            .content = "Project Alpha 的当前交付日期为 2026-10-15。",
                                            .source = "approved-meeting-note",
                                            .confidence = Confidence::verified,
                                            .recorded_at = parse_timestamp("2026-09-11"),
                                            .supersedes = "project-alpha-deadline-2026-08"}));
  EXPECT_EQ(page.entries[1].line, 5);
  EXPECT_EQ(page.entries[2].record.content, "One.\n\n---\n\n```yaml\n---\nid: example\n---\n```");
}

TEST(Page, ReadsTheSameWithAnyLineEndsAndAByteOrderMark) {
  for (const std::string_view text : {kKeptByHand, kKeptByHand.substr(kKeptByHand.find("---"))}) {
    const Page clean = read_page(text);
    for (const std::string& saved : {with_line_ends(text, "\r\n"), with_line_ends(text, "\r"),
                                     "\uFEFF" + std::string(text), "\uFEFF\r\n" + with_line_ends(text, "\r\n")}) {
      const Page page = read_page(saved);
      EXPECT_THAT(page.problems, IsEmpty());
      ASSERT_EQ(page.entries.size(), text == kKeptByHand ? 3 : 2);
      for (size_t at = 0; at < page.entries.size(); ++at) {
        EXPECT_EQ(page.entries[at].record, clean.entries[at].record);
        EXPECT_EQ(block_hash(page.entries[at].block(saved)), block_hash(clean.entries[at].block(text)));
      }
    }
  }
}

TEST(Page, WithoutAnIdIsNamedByItsPath) {
  for (const char* text :
       {"窑温 1240 度。", "---\ntags: [kiln]\n---\n窑温 1240 度。", "---\nid:\ntitle:\n---\n窑温 1240 度。"}) {
    EXPECT_TRUE(only_entry(text).plain) << text;
    const Record record = clean_record(text);
    EXPECT_EQ(record.id, kPagePath);
    EXPECT_EQ(record.title, "Glaze Log");
    EXPECT_EQ(record.content, "窑温 1240 度。");
  }
  EXPECT_EQ(clean_record("---\n\nA rule, never closed.").content, "---\n\nA rule, never closed.");
}

TEST(Page, OfHeadingsAndCommentsHasNoRecords) {
  for (const char* text : {"", "\uFEFF", " \n", "# People\n\n<!--\nNobody yet.\n-->\n"})
    EXPECT_THAT(ids_on(text), IsEmpty());
}

TEST(Page, InAnotherEncodingIsListedAndLeftOut) {
  const Page gbk = read_page("---\nid: a\n---\n\xB1\xB8\xB7\xDD\n");
  EXPECT_THAT(gbk.entries, IsEmpty());
  EXPECT_THAT(gbk.problems, ElementsAre(Problem{std::string(kPagePath), 4,
                                                "The file is not UTF-8 text, so it is left out. Save it as UTF-8."}));
  for (const std::string_view utf16 : {std::string_view("\xFF\xFEh\0i\0", 6), std::string_view("k\0i\0l\0n\0", 8)}) {
    EXPECT_THAT(ids_on(utf16), IsEmpty());
    EXPECT_EQ(read_page(utf16).problems.size(), 1);
  }
}

TEST(Page, LeavesOutACopyWithTheSameIdAndARecordWithNone) {
  const Page page = read_page("---\nid: a\n---\nFirst.\n\n---\nid: a\n---\nCopy.\n\n---\nid:\n---\nNameless.\n");
  ASSERT_EQ(page.entries.size(), 1);
  EXPECT_EQ(page.entries[0].record.content, "First.");
  ASSERT_EQ(page.problems.size(), 2);
  EXPECT_EQ(page.problems[0].line, 6);
  EXPECT_THAT(page.problems[0].message, HasSubstr("same `id` as the one at line 1"));
  EXPECT_EQ(page.problems[1].line, 11);
}

TEST(Page, IsNotHiddenByAnUnclosedFenceOrHeader) {
  EXPECT_THAT(ids_on("---\nid: a\n---\n```sh\nls\n\n---\nid: b\n---\nB.\n"), ElementsAre("a", "b"));
  const Page page = read_page("---\nid: a\n\nA.\n\n---\nid: b\n---\nB.\n");
  ASSERT_EQ(page.entries.size(), 2);
  EXPECT_EQ(page.entries[0].record.content, "A.");
  EXPECT_THAT(page.entries[0].fault.value().message, HasSubstr("not closed"));
  EXPECT_FALSE(page.entries[1].fault);
}

TEST(Header, KeepsTextAsTyped) {
  for (const std::string title : {"2031-02-03", "1.10", "no", "0x1F", "计划：二期"}) {
    EXPECT_EQ(clean_record(with_header("title: " + title)).title, title);
  }
  const Record record = clean_record("---\nid: 007\ntags: [2031, off]\ntitle:\nsource: [[Kiln]]\n---\n");
  EXPECT_EQ(record.id, "007");
  EXPECT_THAT(record.tags, ElementsAre("2031", "off"));
  EXPECT_EQ(record.title, "Glaze Log");
  EXPECT_EQ(record.source, "[[Kiln]]");
}

TEST(Header, IgnoresLetterCaseAndQuotes) {
  EXPECT_EQ(
      clean_record("--- \nID : a\nStatus: Archived\nPRIVACY: No_Upload\n'User-Id': ann\nScope: \"Project: Lantern\"\n"
                   "Domain: Projects\nPinned: Yes # for now\nkind:\n  - Preference\nimportance: .9\n...\n"),
      (Record{.id = "a",
              .domain = "projects",
              .scope = "project:lantern",
              .user_id = "ann",
              .status = Status::archived,
              .privacy = Privacy::no_upload,
              .kind = Kind::preference,
              .importance = 0.9,
              .pinned = true}));
}

TEST(Header, ReadsDatesInAnySpelling) {
  const auto read = [](const std::string& date) {
    return format_timestamp(clean_record(with_header("Recorded At: " + date)).recorded_at.value());
  };
  for (const char* date :
       {"2026-09-01", "'2026-09-01'", "2026/9/1", "2026.9.1", "2026年9月1日", "1 Sep 2026", "September 1st, 2026"}) {
    EXPECT_EQ(read(date), "2026-09-01") << date;
  }
  for (const char* time : {"2026-09-01T08:30", "2026-09-01 16:30:00+08:00", "2026-09-01T08:30:00.250Z"}) {
    EXPECT_EQ(read(time), "2026-09-01T08:30:00Z") << time;
  }
}

TEST(Header, ReadsTagsAsAListOrAString) {
  for (const std::string tags :
       {"[kiln, 釉]", "kiln, 釉", "kiln 釉", "kiln，釉", "kiln、釉", "#kiln #釉", "\"#kiln #釉\"", "[#kiln, '#釉']",
        "\n  - kiln\n  - \"#釉\"", "\n- #kiln\n# why\n- 釉\n-", "[kiln,\n  釉,\n]"}) {
    EXPECT_THAT(clean_record(with_header("tags: " + tags)).tags, ElementsAre("kiln", "釉")) << tags;
  }
  EXPECT_THAT(clean_record(with_header("aliases: Glaze Log")).aliases, ElementsAre("Glaze Log"));
  EXPECT_THAT(clean_record(with_header("depends_on:\n  - [[Kiln]]")).depends_on, ElementsAre("[[Kiln]]"));
}

TEST(Header, KeepsUnknownKeysButLetsThemForgeNothing) {
  const Record record =
      clean_record(with_header("due: 2031-05-06\nkiln:\n  cone: 06\n  logs: [1, ~]\nRevision: f00\ncontent: x"));
  EXPECT_EQ(record.other_fields,
            R"({"due":"2031-05-06","kiln":{"cone":"06","logs":["1",null]},"Revision":"f00","content":"x"})");
  const Json json = to_json(record);
  EXPECT_EQ(json["due"], "2031-05-06");
  EXPECT_EQ(json["content"], "Text.");
  EXPECT_FALSE(json.contains("Revision"));
}

TEST(Header, TakesNoPlaceholderForAValue) {
  const Page page =
      read_page("---\nid: {{title}}\nrecorded_at: <% tp.date.now() %>\nmade: {{date:YYYY}}\n---\nText.\n");
  ASSERT_EQ(page.entries.size(), 1);
  EXPECT_EQ(page.entries[0].record.id, kPagePath);
  EXPECT_EQ(page.entries[0].record.other_fields, R"({"made":"{{date:YYYY}}"})");
  ASSERT_EQ(page.problems.size(), 2);
  for (const Problem& problem : page.problems) EXPECT_THAT(problem.message, HasSubstr("placeholder"));
}

TEST(Header, NamesTheLineAndCauseOfAFaultAndReadsTheRest) {
  const std::vector<std::array<std::string, 2>> cases = {
      {"title: Plan: hush two", "`title` is not valid YAML"},
      {"title: **hush**", "starts with `*`"},
      {"title: \"hush", "not valid YAML"},
      {"hush: [[Kiln]] notes", "not valid YAML"},
      {"aliases: [\"hush\", ", "`aliases` is not valid YAML"},
      {"title：hush", "ASCII colon"},
      {"hush hush", "`key: value`"},
      {"id: hush", "given twice"},
      {"expire_at: 01/02/2026", "must be a date"},
      {"importance: 11", "from 0 to 1"},
      {"importance: nan", "from 0 to 1"},
      {"pinned: hush", "`true` or `false`"},
      {"domain: ../hush", "a name of letters"},
      {"source: [hush, two]", "a single value"},
      {"status: hush", "one of current"},
      {"x: &a [hush, *a]", "alias"},
      {"x: " + repeated("[", 20) + repeated("]", 20), "deeper than 16"},
      {"x: " + repeated("hush ", 60'000), "longer than 256 KiB"},
  };
  for (const auto& [line, cause] : cases) {
    SCOPED_TRACE(line.substr(0, 40));
    const Page page = read_page(with_header(line + "\nmodel: m"));
    ASSERT_EQ(page.entries.size(), 1);
    const PageEntry& entry = page.entries[0];
    ASSERT_TRUE(entry.fault);
    EXPECT_THAT(page.problems, ElementsAre(*entry.fault));
    EXPECT_EQ(entry.fault->line, 3);
    EXPECT_THAT(entry.fault->message, HasSubstr(cause));
    EXPECT_THAT(entry.fault->message, Not(HasSubstr("hush")));
    EXPECT_EQ(entry.record.id, "a");
    EXPECT_EQ(entry.record.model, "m");
    EXPECT_EQ(entry.record.content, "Text.");
    EXPECT_EQ(entry.record.privacy, Privacy::internal);
  }
  EXPECT_EQ(only_entry(with_header("title: Plan: phase two")).record.title, "Plan: phase two");
}

TEST(Header, WithADoubtfulStatusIsNotCurrent) {
  for (const char* lines : {"status: archivd", "status: current\nstatus: archived"}) {
    EXPECT_EQ(only_entry(with_header(lines)).record.status, Status::unverified) << lines;
  }
}

TEST(Header, NeedsAnIdOfOneShortLine) {
  for (const std::string& id : {std::string(R"("a\nb")"), repeated("x", 1'001)}) {
    const PageEntry entry = only_entry("---\nid: " + id + "\n---\nText.");
    EXPECT_TRUE(entry.plain);
    EXPECT_THAT(entry.fault.value().message, HasSubstr("one line"));
  }
}

TEST(Privacy, FailsClosedOnADoubtfulHeader) {
  for (const char* lines : {"privacy: secret", "privacy: [public, sensitive]", "privacy: public\nprivacy: sensitive",
                            "privacy: \"sensitive", "privacy sensitive", "privacy:sensitive", "privacy: {{level}}",
                            "privcy: sensitive", "title: x\n  privacy: sensitive",
                            "made: {{date}}\n  privacy: sensitive", "scope: projet:x", "user_id: [ann, bo]"}) {
    const PageEntry entry = only_entry(with_header(lines));
    EXPECT_EQ(entry.record.privacy, Privacy::no_upload) << lines;
    EXPECT_THAT(entry.fault.value().message, HasSubstr("`no-upload`"));
  }
  EXPECT_EQ(only_entry(with_header("title: \"open\nprivacy: sensitive")).record.privacy, Privacy::sensitive);
}

TEST(Privacy, FailsClosedOnAHeaderThatIsNotSeenAsOne) {
  for (const char* text : {
           "---\ntitle: x\n\nSecret.\nprivacy: sensitive",
           "---\n\nprivacy: sensitive\n\nSecret.",
           " ---\n Privacy: No-Upload\n ---\nSecret.",
           "+++\nprivacy = \"sensitive\"\n+++\nSecret.",
           "# Health\n---\nprivacy: sensitive\n---\nSecret.",
           "# Health\n---\nprivacy: sensitive\n---\n\n---\nid: a\n---\nSecret.",
           "---\nid: a\n---\nA.\n\n--\nid: b\nprivacy: sensitive\n---\nSecret.",
           "---\nid: a\n---\nA.\n\n---\nprivacy: sensitive\n---\nSecret.",
           "---\nid: a\n---\n```\nA.\n\n---\nid: b\nprivacy: sensitive\n---\nSecret.\n```sh\nls\n```",
       }) {
    EXPECT_THAT(ids_on(text), Not(IsEmpty())) << text;
    for (const PageEntry& entry : read_page(text).entries) EXPECT_EQ(entry.record.privacy, Privacy::no_upload) << text;
    EXPECT_THAT(read_page(text).problems, Not(IsEmpty())) << text;
  }
  EXPECT_EQ(clean_record("Privacy: sensitive data stays at home.").privacy, Privacy::internal);
}

TEST(Privacy, IsReadAsOtherProgramsWriteIt) {
  for (const char* text :
       {"---\nprivate: ture\n---\nA.", "---\npirvate: true\n---\nA.", "private:: y\nA.", "private: ture\n\nA.",
        "sensitive: true\nA.", "---\nconfidental: true\n---\nA.", "---\nvisibility: privat\n---\nA.",
        "A.\nprivate: true # mine", "---\nprivate: true\n---\nA.", "---\nPrivate: [Yes]\n---\nA.",
        "---\nprivacy: private\n---\nA.", "---\nvisibility: private\n---\nA.", "---\n私密: 是\n---\nA.",
        "privacy:: sensitive\n\n- A.", "- A.\n  private:: true", "private: true\nA.",
        "private:: true\n\n---\nid: a\n---\nA."}) {
    EXPECT_EQ(clean_record(text).privacy, Privacy::sensitive) << text;
  }
  EXPECT_EQ(clean_record("privacy:: no-upload\n- A.").privacy, Privacy::no_upload);
  for (const char* text :
       {"- Private: yes\n- Sensitive: yes\nVisibility: private\nInsensitive: true", "---\nprivate: false\n---\nA.",
        "```yaml\nprivate: true\n```", "Private: lessons start in May"}) {
    EXPECT_EQ(clean_record(text).privacy, Privacy::internal) << text;
  }
  const Record quoting{.id = "a", .content = "Set this:\nprivate: true"};
  EXPECT_EQ(clean_record(render_block(quoting)), quoting);
}

TEST(Privacy, FailsClosedOnAFenceThatSwallowsARecord) {
  const std::string bob = "---\nid: bob\nuser_id: bob\n---\n", ann = "\n\n---\nid: ann\nuser_id: ann\n---\nAnn's.\n\n";
  for (const auto& [open, later] :
       {std::pair("```sh\nls", "```js\nx\n```"), {"```\nls", "```\nx\n```"}, {"```", "```"}}) {
    const PageEntry entry = only_entry(std::string(bob).append(open).append(ann).append(later));
    EXPECT_EQ(entry.record.privacy, Privacy::no_upload) << open;
    EXPECT_EQ(entry.fault.value_or(Problem()).line, 5) << open;
  }
  EXPECT_EQ(clean_record(bob + "Write one so:\n```md\n---\nid: x\nscope: user\n---\nX.\n```").privacy,
            Privacy::internal);
  const Record quoting{.id = "a", .content = "```\nls" + ann + "```"};
  EXPECT_EQ(clean_record(render_block(quoting)), quoting);
}

TEST(Privacy, OfAPageCoversItsRecords) {
  EXPECT_EQ(clean_record("---\nprivacy: sensitive\n---\n\n" + with_header("privacy: public")).privacy,
            Privacy::sensitive);
  EXPECT_EQ(clean_record("---\nprivacy: public\n---\n\n" + with_header("")).privacy, Privacy::internal);
}

TEST(Conflicts, AreNeverServed) {
  for (const std::string middle : {
           "---\nid: b\n---\n<<<<<<< HEAD\nsize 12\n=======\nsize 16\n>>>>>>> phone\n",
           "---\nid: b\n---\n<<<<<<< HEAD\nsize 12\n||||||| base\nsize 8\n=======\nsize 16\n>>>>>>> phone\n",
           "---\nid: b\n---\n```sh\n<<<<<<< HEAD\nsize 12\n=======\nsize 16\n>>>>>>> phone\n```\n",
           "---\nid: b\n---\n<<<<<<< HEAD\nsize 12\n=======\nsize 16\n",
           "---\nid: b\n---\nsize 12\n=======\nsize 16\n>>>>>>> phone\n",
           "---\nid: b\n<<<<<<< HEAD\nstatus: current\n=======\nstatus: archived\n>>>>>>> phone\n---\nsize 12\n",
           "---\n<<<<<<< HEAD\nid: b\n---\nsize 12\n\n---\nid: d\n=======\nid: e\n>>>>>>> phone\n---\nsize 16\n",
       }) {
    const std::string text = "---\nid: a\n---\nA.\n\n" + middle + "\n---\nid: c\n---\nC.\n";
    EXPECT_THAT(ids_on(text), ElementsAre("a", "c")) << middle;
    EXPECT_THAT(read_page(text).problems, ElementsAre(testing::Field(&Problem::message, HasSubstr("conflict"))));
  }
  EXPECT_THAT(ids_on("<<<<<<< HEAD\r\nsize 12\r\n=======\r\nsize 16\r\n>>>>>>> phone\r\n"), IsEmpty());
  EXPECT_EQ(clean_record("Heading\n=======\nText.").content, "Heading\n=======\nText.");
}

TEST(Limits, AnAliasBombIsNotExpanded) {
  std::string lines = "k0: &k0 [x, x]";
  for (int level = 1; level < 64; ++level) {
    const std::string name = "k" + std::to_string(level), below = "*k" + std::to_string(level - 1);
    lines.append("\n").append(name).append(": &").append(name).append(" [").append(below).append(", ").append(below) +=
        ']';
  }
  for (const std::string& header : {lines, "all:" + with_line_ends("\n" + lines, "\n  ")}) {
    const PageEntry entry = only_entry(with_header(header));
    EXPECT_THAT(entry.fault.value().message, HasSubstr("alias"));
    EXPECT_LT(entry.record.other_fields.size(), 2 * header.size());
  }
}

TEST(Limits, DeepNestingIsRefused) {
  for (const char* piece : {"[", "{", "{a: ", "- ", "? "}) {
    EXPECT_TRUE(only_entry(with_header("x:\n  " + repeated(piece, 50'000))).fault) << piece;
  }
}

TEST(Limits, AHeaderOfTooManyKeysFailsClosed) {
  std::string lines;
  for (int key = 0; key < 5'000; ++key) lines += "k" + std::to_string(key) + ": v\n";
  const PageEntry entry = only_entry(with_header(lines));
  EXPECT_THAT(entry.fault.value().message, HasSubstr("1,000 keys"));
  EXPECT_EQ(entry.record.privacy, Privacy::no_upload);
}

// A reader that searched onward from each of these lines would not finish.
TEST(Limits, LongRunsOfStructureAreReadInOnePass) {
  for (const char* piece : {"---\n", "\n---\nk: v\n", "```x\n", "\\---\n", "<!--\n", "=======\n", "\\", "# h\n"}) {
    EXPECT_THAT(ids_on("Text.\n" + repeated(piece, 200'000) + "\n\n" + with_header("")), ElementsAre(kPagePath, "a"))
        << piece;
  }
  EXPECT_TRUE(only_entry(with_header("scope: a" + repeated("\u0301\u0316", 60'000))).fault);
}

}  // namespace
}  // namespace memoor
