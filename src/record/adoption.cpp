#include "record/adoption.hpp"

#include <algorithm>
#include <utility>

#include "record/layout.hpp"
#include "record/page.hpp"
#include "record/starter.hpp"
#include "record/yaml.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr std::string_view kSettings = R"(
# This vault had notes of its own. They count as sensitive, so AI clients do not see them, until you open their folder
# with a line under `folders` above, indented by two spaces, such as `Projects: internal`. `/: internal` opens all.
#
# While this says `held`, none of those notes is committed and nothing is pushed. With `released`, the notes in opened
# folders are committed, and sync may push this repository with all of its history.
adopted: held

# Folders and pages that are neither searched nor committed.
ignore:
)";

bool is_same_path(std::string_view one, std::string_view other) { return fold(one) == fold(other); }

}  // namespace

bool is_users_note(std::string_view path, std::string_view text) {
  if (!is_in_memoor_folder(path)) return true;
  const Page page = parse_page(path, text);
  if (page.entries.empty()) return !page.problems.empty();
  // Other programs give their notes an `id` too.
  const bool needs_domain = !path.starts_with("domains/");
  return std::ranges::any_of(page.entries, [&](const PageEntry& entry) {
    return entry.plain || (needs_domain && entry.record.domain.empty());
  });
}

bool is_valid_rule_path(std::string_view path) {
  const auto is_invalid = [](std::string_view part) { return trim(part) != part || part == "." || part == ".."; };
  return !path.empty() && is_utf8(path) && path.find_first_of("*?\\\r\n") == std::string_view::npos &&
         std::ranges::none_of(split(path, '/'), is_invalid);
}

std::string adoption_policy(std::span<const std::string> closed, std::span<const std::string> ignored) {
  std::string settings;
  if (!closed.empty())
    settings += "  # Yours, in places that Memoor uses too. Change a level to `internal` to open it.\n";
  std::set<std::string> named;
  for (const std::string& path : closed) {
    if (named.insert(fold(path)).second) settings += fmt("  {}: sensitive\n", yaml_key(path));
  }
  settings += kSettings;
  for (const std::string& path : ignored) {
    if (is_valid_rule_path(path)) settings += fmt("  - {}\n", yaml_text(path));
  }
  constexpr std::string_view kAnchor = "\nfolders:\n";
  std::string text = starter_text(kPolicyPath);
  return text.insert(text.find(kAnchor) + kAnchor.size(), settings);
}

Policy with_fallback_policy(Policy policy, const Policy& fallback) {
  if (!policy.adopted) policy.adopted = fallback.adopted;
  if (policy.ignore.empty()) policy.ignore = fallback.ignore;
  for (const FolderRule& rule : fallback.folders) {
    const auto overrules = [&](const FolderRule& one) { return one.privacy && is_same_path(one.path, rule.path); };
    if (std::ranges::none_of(policy.folders, overrules)) policy.folders.push_back(rule);
  }
  return policy;
}

Privacy privacy_of_root_page(std::string_view path, const Policy& policy) {
  Privacy level = Privacy::open;
  for (const auto* rules : {&policy.folders, &policy.kept_rules}) {
    for (const FolderRule& rule : *rules) {
      if (rule.privacy && is_same_path(rule.path, path)) level = std::max(level, *rule.privacy);
    }
  }
  return level;
}

}  // namespace memoor
