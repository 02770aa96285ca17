#include <fstream>

#include "helpers/testing.hpp"
#include "importers/import_job.hpp"

namespace memoor::importers {
namespace {

using testing::ElementsAre;

/// The content of each memory that an import of the text sends to the server.
std::vector<std::string> imported(const std::string& name, std::string_view text, const char* format) {
  const TempFolder folder;
  std::ofstream(folder / name) << text;
  std::vector<std::string> contents;
  const auto send = [&](const Json& request) -> Result<Json> {
    Json reply;
    reply["results"] = Json::array();
    for (const Json& memory : member(request, "memories")) {
      contents.push_back(text_of(memory, "content"));
      reply["results"].push_back({{"outcome", "added"}});
    }
    return reply;
  };
  const Callbacks callbacks{send, [](const Json&) { return Result<>(); }};
  must(run_import(must(Source::open(folder / name, name, false)), {{"format", format}}, callbacks));
  return contents;
}

TEST(ImportedFences, HideObservationsUntilTheRightFenceClosesThem) {
  EXPECT_THAT(
      imported("Kiln.md", "````md\n```\n- [tip] Example\n```\n````\n- [tip] Real\n~~~\n- [tip] Open", "basic-memory"),
      ElementsAre("Kiln: Real", "````md\n```\n- [tip] Example\n```\n````\n~~~\n- [tip] Open"));
}

TEST(ImportedFences, AroundAListAreSkipped) {
  EXPECT_THAT(imported("list.txt", "````text\n- I am a potter.\n````\n~~~ I like tea.\n", "list"),
              ElementsAre("I am a potter.", "~~~ I like tea."));
}

TEST(ImportedFences, AroundJsonAreSkipped) {
  EXPECT_THAT(imported("a.json", "~~~json\n[{\"memory\": \"Use ``` for code.\"}]\n~~~\n", "mem0"),
              ElementsAre("Use ``` for code."));
}

}  // namespace
}  // namespace memoor::importers
