// Notes from Obsidian, Logseq and the like: their names, properties and prose.

#include "record/editor_files.hpp"
#include "record/note_names.hpp"
#include "record/pages.hpp"
#include "record/readable_text.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;

std::string readable_page(std::string_view text) { return readable_text(only_entry(text).record).text; }

std::string day_named_by(std::string_view path) { return date_of_path(path).transform(format_timestamp).value_or(""); }

TEST(Notes, AreDatedByTheirNames) {
  for (const char* path :
       {"2025-03-05.md", "journals/2025_03_05.md", "2025.3.5 Kiln.md", "Firing 20250305.md", "202503051430 Idea.md",
        "2025年3月5日.md", "二〇二五年三月五日.md", "Mar 5th, 2025.md", "5 March 2025.md", "2025/03/05.md",
        "Daily/2025/03-March/05.md", "2025/03-05.md", "2024/2025-03-05.md"}) {
    EXPECT_EQ(day_named_by(path), "2025-03-05") << path;
  }
  EXPECT_EQ(day_named_by("18-06-2025.md"), "2025-06-18");
  EXPECT_EQ(day_named_by("2025-W10.md"), "2025-03-03");
  EXPECT_EQ(day_named_by("2025-03.md"), "2025-03-01");
  for (const char* path : {"05-03-2025.md", "2025-13-45.md", "Blade Runner 2049.md", "Invoice 120250305.md",
                           "2025-03-05/Recipe.md", "v1.2.3.md"}) {
    EXPECT_EQ(day_named_by(path), "") << path;
  }
}

TEST(Notes, PreferTheDateInTheirHeader) {
  const Record note = clean_record("---\nCreated: 2024-01-02\n---\nText.");
  EXPECT_EQ(date_of_note(note, "2025-03-05.md").transform(format_timestamp), "2024-01-02");
}

TEST(Notes, HaveLogseqsTitlesAndProperties) {
  EXPECT_EQ(title_of_path("pages/Glaze%3A Celadon%3F.md"), "Glaze: Celadon?");
  EXPECT_EQ(title_of_path("pages/studio___kilns.md"), "studio/kilns");
  EXPECT_EQ(title_of_path("100% wool, 5%ab.md"), "100% wool, 5%ab");
  const Record page =
      clean_record("title:: Kilns\ntags:: studio, [[high fire]], #gas\nalias:: 窑\n\n- One\n  tags:: no");
  EXPECT_EQ(page.title, "Kilns");
  EXPECT_THAT(page.tags, ElementsAre("studio", "high fire", "gas"));
  EXPECT_THAT(page.aliases, ElementsAre("窑"));
}

TEST(Notes, AreReadWithTheirProperties) {
  EXPECT_EQ(readable_page("---\ndirector: Ridley Scott\nrating: 7\n---\n"), "- director: Ridley Scott\n- rating: 7");
  EXPECT_EQ(readable_page("---\ncast:\n  - \"[[Sean Young]]\"\n  - Rutger Hauer\n---\nSeen twice."),
            "- cast: [[Sean Young]], Rutger Hauer\n\nSeen twice.");
  EXPECT_EQ(readable_page("---\nstatus: draft\n---\nText."), "- status: draft\n\nText.");
  EXPECT_EQ(readable_page("---\ncssclasses: wide\ncreated: 2025-03-05\ncover: a.png\nseen:\n---\nText."), "Text.");
}

TEST(Notes, WithNothingToReadHaveNoText) {
  for (const char* text : {"---\ncssclasses: wide\n---\n", "-\n", "# Log\n\n- \n\n```tasks\nnot done\n```\n",
                           "![[bowl.png]]\n", "---\nexcalidraw-plugin: parsed\n---\n# Drawing\n```json\n{}\n```\n"}) {
    EXPECT_EQ(readable_page(text), "") << text;
  }
}

TEST(Notes, DifferFromMemoriesWhichStayAsSaved) {
  const Record memory{.id = "m-1", .content = "Start the page with <!-- prettier-ignore -->.", .client = "app"};
  EXPECT_EQ(readable_text(memory).text, memory.content);
  EXPECT_FALSE(readable_text(memory).is_partial);
}

TEST(Notes, AboveAPagesRecordsAreRecordsToo) {
  const std::string record = "---\nid: a\n---\n\nText.\n", closed = "---\nid: a\nprivacy: sensitive\n---\n\nText.\n";
  const Page page = read_page("# Glazes\n\nSieve twice.\n\n" + record);
  ASSERT_EQ(page.entries.size(), 2U);
  EXPECT_EQ(page.entries[0].record.id, kPagePath);
  EXPECT_EQ(page.entries[0].record.content, "# Glazes\n\nSieve twice.");
  EXPECT_THAT(ids_on("# Glazes\n\n<!-- Add records below. -->\n\n" + record), ElementsAre("a"));
  EXPECT_EQ(read_page("About my illness.\n\n" + closed).entries.at(0).record.privacy, Privacy::sensitive);
}

TEST(Notes, LeaveTheirMarkOfPrivacyToTheRecordsBelow) {
  const std::string text = "---\nprivacy: no-upload\n---\nMy diary.\n\n---\nid: a\n---\n\nText.\n";
  const Record left = clean_record(remove_block(text, read_page(text).entries.at(0)));
  EXPECT_EQ(left.id, "a");
  EXPECT_EQ(left.privacy, Privacy::no_upload);
}

TEST(Notes, LoseOnlyTheirBadCharacter) {
  const std::string first = "---\nid: a\n---\n\nCaf\xe9.", second = "---\nid: b\n---\n\nTea.";
  const std::string text = first + "\n\n" + second + "\n";
  const Page page = read_page(text);
  ASSERT_EQ(page.entries.size(), 2U);
  EXPECT_EQ(page.entries[0].record.content, "Caf\uFFFD.");
  EXPECT_EQ(page.entries[0].block(text), first);
  EXPECT_EQ(page.entries[1].block(text), second);
  EXPECT_THAT(page.problems, ElementsAre(testing::Field(&Problem::line, 5)));
}

TEST(Notes, StayPrivateIfABadCharacterHitsTheMark) {
  for (const char* text : {"---\npri\xffvacy: sensitive\n---\nText.", "---\nprivate: tr\xffue\n---\nText.",
                           "\xff---\nprivate: true\n---\nText.", "private::\xa0true\n\n- Text.",
                           "---\nprivacy:\xa0sensitive\n---\nText.", "---\n\xcb\xbd\xc3: true\n---\nText."}) {
    EXPECT_GE(only_entry(text).record.privacy, Privacy::sensitive) << text;
  }
}

TEST(EditorFiles, AreKnownByTheirPaths) {
  for (const char* path : {"logseq/bak/pages/Kiln/2025-06-18T10_00_00.000Z.Desktop.md",
                           "graph/logseq/version-files/base/pages/Kiln.md", "Plan.excalidraw.md", "@eaDir/Kiln.md"}) {
    EXPECT_TRUE(is_editor_file(path)) << path;
  }
  for (const char* path : {"logseq/pages/Kiln.md", "bak/Kiln.md", "Templates/Kiln.md"})
    EXPECT_FALSE(is_editor_file(path)) << path;
}

TEST(EditorFiles, AreKnownFromTheEditorsSettings) {
  std::map<std::string, std::string> files = {
      {".obsidian/templates.json", R"({"folder": "Meta/Templates/"})"},
      {".obsidian/daily-notes.json", R"({"template": "Daily template"})"},
      {".obsidian/app.json", R"({"userIgnoreFilters": ["Old stuff/", "/^tmp/"]})"},
      {".obsidian/zk-prefixer.json", "{broken"},
      {".obsidian/plugins/templater-obsidian/data.json", R"({"templates_folder": "domains"})"},
      {"graph/logseq/config.edn", "{;; :hidden [\"/pages\"]\n :hidden [\"/archive\"]}"},
      {"whole/.obsidian/templates.json", R"({"folder": "/"})"}};
  EditorSettings settings([&](const std::string& path) { return files[path]; }, EditorSettings::Excluded::hidden);
  for (const char* path : {"Meta/Templates/Film.md", "Daily template.md", "graph/archive/Old.md", "Old stuff/a.md"})
    EXPECT_TRUE(settings.hides(path)) << path;
  for (const char* path : {"Meta/Film.md", "domains/notes/a.md", "graph/pages/Kiln.md", "archive/Old.md", "whole/a.md"})
    EXPECT_FALSE(settings.hides(path)) << path;
  EXPECT_THAT(settings.excluded(""), ElementsAre("Old stuff"));
}

}  // namespace
}  // namespace memoor
