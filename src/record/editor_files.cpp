#include "record/editor_files.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/layout.hpp"
#include "record/policy.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// Adds a path from an editor's settings. A setting can hide neither everything nor Memoor's own folders.
void add_setting_path(std::vector<std::string>& paths, const std::string& folder, std::string_view typed) {
  const std::string path = as_rule_path(typed);
  const bool is_own = is_in_memoor_folder(folder + path) || is_in_memoor_folder(folder + path + "/");
  if (!path.empty() && !is_own && !std::ranges::contains(paths, folder + path)) paths.push_back(folder + path);
}

Json parse_settings(const std::string& text) { return text.empty() ? Json() : parse_json(text).value_or(Json()); }

}  // namespace

bool is_editor_file(std::string_view path) {
  static const RE2 folder(
      R"((?:^|/)(?:node_modules|__MACOSX|#recycle|@eaDir|\$RECYCLE\.BIN|_v_recycle_bin|vx_recycle_bin)/)");
  return path.ends_with(".excalidraw.md") || is_editor_backup(path) || RE2::PartialMatch(path, folder);
}

const std::vector<std::string>& EditorSettings::hidden_in(const std::string& folder) {
  const auto [known, is_new] = hidden_.try_emplace(folder);
  std::vector<std::string>& paths = known->second;
  if (!is_new) return paths;
  if (excluded_ == Excluded::hidden) paths = excluded(folder);
  const auto obsidian = [&](std::string_view file) {
    return parse_settings(read_(fmt("{}.obsidian/{}", folder, file)));
  };
  const auto add_template_of = [&](const Json& settings) {
    const std::string page = text_of(settings, "template");
    if (!page.empty()) add_setting_path(paths, folder, is_markdown(page) ? page : page + ".md");
  };
  add_setting_path(paths, folder, text_of(obsidian("templates.json"), "folder"));
  add_setting_path(paths, folder, text_of(obsidian("plugins/templater-obsidian/data.json"), "templates_folder"));
  add_template_of(obsidian("daily-notes.json"));
  add_template_of(obsidian("zk-prefixer.json"));
  for (const Json& period : obsidian("plugins/periodic-notes/data.json")) add_template_of(period);

  static const RE2 comment(R"re(("(?:[^"\\]|\\.)*")|;.*)re"), hidden(R"(:hidden\s*\[([^\]]*)\])"),
      item(R"re("([^"]*)")re");
  std::string logseq = read_(folder + "logseq/config.edn");
  RE2::GlobalReplace(&logseq, comment, R"(\1)");
  if (std::string_view list; RE2::PartialMatch(logseq, hidden, &list)) {
    for (std::string path; RE2::FindAndConsume(&list, item, &path);) add_setting_path(paths, folder, path);
  }
  return paths;
}

std::vector<std::string> EditorSettings::excluded(const std::string& folder) const {
  const Json settings = parse_settings(read_(folder + ".obsidian/app.json"));
  std::vector<std::string> paths;
  for (const Json& filter : member(settings, "userIgnoreFilters")) {
    const std::string path = filter.is_string() ? filter.get<std::string>() : "";
    // A filter that starts with a slash is a regular expression.
    if (!path.starts_with('/')) add_setting_path(paths, folder, path);
  }
  return paths;
}

bool EditorSettings::hides(std::string_view path) {
  if (is_in_memoor_folder(path)) return false;
  for (size_t end = 0;; ++end) {
    const auto& hidden = hidden_in(std::string(path.substr(0, end)));
    if (std::ranges::any_of(hidden, std::bind_front(is_path_under, path))) return true;
    end = path.find('/', end);
    if (end == path.npos) return false;
  }
}

}  // namespace memoor
