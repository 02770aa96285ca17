#include "vault/adoption.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "record/starter.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/edit.hpp"
#include "vault/pages.hpp"

namespace memoor::vault {
namespace {

/// The paths that the user has excluded from Obsidian's search, and Obsidian's template folders.
std::vector<std::string> ignored_by_obsidian(const Path& top) {
  std::vector<std::string> paths;
  for (const auto& [file, key] : {std::pair("app.json", "userIgnoreFilters"),
                                  {"templates.json", "folder"},
                                  {"plugins/templater-obsidian/data.json", "templates_folder"}}) {
    const auto text = read_file(top / ".obsidian" / file, kMaxPageBytes).value_or(std::nullopt);
    const auto settings = parse_json(text.value_or(""));
    if (!settings || !settings->contains(key)) continue;
    // Iterating over a single JSON value visits that value.
    for (const Json& value : (*settings)[key]) {
      std::string path = value.is_string() ? value.get<std::string>() : "";
      path.erase(path.find_last_not_of('/') + 1);
      // A filter that starts with a slash is a regular expression.
      if (!path.starts_with('/') && !is_in_memoor_folder(path) && !std::ranges::contains(paths, path)) {
        paths.push_back(std::move(path));
      }
    }
  }
  return paths;
}

/// The folder to close for a user's note that lies in one of Memoor's folders. In `domains/` this is only the note's
/// own domain, if a rule can name it.
std::string place_to_close(std::string_view path) {
  const auto parts = split(path, '/');
  const std::string domain = join(std::span(parts).first(2), "/");
  return is_path_under(path, "domains") && is_valid_rule_path(domain) ? domain : std::string(parts.front());
}

}  // namespace

std::optional<std::string> policy_for_adopting(const Path& top, bool has_history) {
  bool has_notes = false;
  std::vector<std::string> closed;
  for (const std::string& path : list_pages(top)) {
    if (!is_in_memoor_folder(path)) {
      has_notes = true;
    } else if (const std::string folder = place_to_close(path); !std::ranges::contains(closed, folder)) {
      const auto text = read_page(top, path);
      if (!text || is_users_note(path, text->value_or(""))) closed.push_back(folder);
    }
  }
  if (!has_history && !has_notes && closed.empty()) return std::nullopt;
  for (const std::string_view guide : {kIndexPath, kPolicyPath}) {
    const auto text = read_page(top, std::string(guide)).value_or("");
    if (text && *text != starter_text(guide)) closed.emplace_back(guide);
  }
  return adoption_policy(closed, ignored_by_obsidian(top));
}

bool sets_policy(std::string_view text) {
  static const RE2 setting(R"((?mi)^["']?(?:review|folders|commit[-_ ]sensitive|adopted|memoor_format)["']?\s*:)");
  return trim(text.substr(text.starts_with("\uFEFF") ? 3 : 0)).starts_with("---") && RE2::PartialMatch(text, setting);
}

bool has_case_variant(const Path& top, std::string_view path) {
  const std::string name(path.substr(0, path.find('/')));
  std::error_code error;
  for (std::filesystem::directory_iterator at(top, error), end; !error && at != end; at.increment(error)) {
    const std::string other = at->path().filename();
    if (other != name && ascii_lower(other) == ascii_lower(name)) return true;
  }
  return false;
}

bool holds_vault(const Path& folder) {
  std::error_code ignored;
  return exists(git::scratch_in(folder / ".git"), ignored) || exists(folder / kPolicyPath, ignored);
}

}  // namespace memoor::vault
