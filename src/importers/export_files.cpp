#include "importers/export_files.hpp"

#include <re2/re2.h>

#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// A second download of a file gets a name such as `memories (1).json`.
constexpr std::string_view kExportName = R"((?:conversations|memories|memory|projects)(?:-\d+)?(?: ?\(\d+\))?\.jsonl?)";
constexpr std::string_view kExportPart = R"((?:conversations|memories|projects)-\d{3}[^/]*)";
constexpr std::string_view kVisibleFolders = R"((?:[^./][^/]*/)*)";
constexpr std::string_view kAgentFolders = R"((?:\.claude/(?:rules|memory|agent-memory(?:-local)?)|\.cursor/rules))";

}  // namespace

bool has_export_name(std::string_view name) {
  static const RE2 pattern(fmt("(?i)(?:.*/)?{}", kExportName));
  return RE2::FullMatch(name, pattern);
}

bool is_at_export_place(std::string_view name) {
  static const RE2 pattern(
      fmt(R"((?i)(?:.*\.zip/|{}/)?(?:{}|(?:memories/|projects/)?[0-9a-f]{{8}}-[0-9a-f-]{{27}}\.json))", kExportPart,
          kExportName));
  return RE2::FullMatch(name, pattern);
}

bool is_export_part(std::string_view name) {
  static const RE2 pattern(fmt(R"((?i){}\.zip)", kExportPart));
  return RE2::FullMatch(name, pattern);
}

bool is_hidden_agent_file(std::string_view name) {
  static const RE2 pattern(
      fmt(R"({0}(?:\.cursorrules|\.claude/CLAUDE\.md|\.github/copilot-instructions\.md|{1}/{0}[^./][^/]*\.mdc?))",
          kVisibleFolders, kAgentFolders));
  return RE2::FullMatch(name, pattern);
}

bool may_hold_agent_files(std::string_view folder) {
  static const RE2 pattern(
      fmt(R"({}(?:\.claude|\.cursor|\.github|{}(?:/[^./][^/]*)*))", kVisibleFolders, kAgentFolders));
  return RE2::FullMatch(folder, pattern);
}

}  // namespace memoor::importers
