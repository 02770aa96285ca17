#include "home/policy_joining.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/policy_file.hpp"
#include "record/starter.hpp"
#include "record/yaml.hpp"
#include "support/format.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

Privacy level_at(const std::string& page, const Policy& policy) { return apply_policy({}, page, policy).privacy; }

bool opens_none(const Policy& joined, const Policy& before, std::span<const std::string> pages) {
  return std::ranges::all_of(pages, [&](const auto& page) { return level_at(page, joined) >= level_at(page, before); });
}

/// The rules that `ours` needs to keep their pages closed.
std::string closing_rules(Policy ours, const Policy& theirs, std::span<const std::string> pages) {
  std::string lines;
  const auto close = [&](const std::string& path, Privacy level) {
    const auto is_same = [&](const FolderRule& rule) {
      return is_path_under(rule.path, path) && is_path_under(path, rule.path);
    };
    if (level < Privacy::sensitive || level_at(path, ours) >= level || !is_valid_rule_path(path) ||
        std::ranges::any_of(ours.folders, is_same)) {
      return;
    }
    ours.folders.push_back({path, "", level});
    lines += fmt("  {}: {}\n", yaml_key(path), name_of(level));
  };
  for (const FolderRule& rule : theirs.folders) {
    if (rule.privacy >= Privacy::sensitive && !rule.path.empty()) close(rule.path, *rule.privacy);
  }
  for (const std::string& page : pages) close(page, level_at(page, theirs));
  return lines;
}

}  // namespace

std::optional<std::string> join_policies(const PolicySide& ours, const PolicySide& theirs) {
  const std::string starter = starter_text(kPolicyPath);
  const auto our_policy = parse_policy(ours.text), their_policy = parse_policy(theirs.text);
  if (!our_policy || !their_policy) return std::nullopt;
  const auto will_do = [&](const std::optional<std::string>& text) {
    const auto joined = parse_policy(text.value_or(""));
    return text && joined && joined->adopted == our_policy->adopted &&
           joined->commit_sensitive == our_policy->commit_sensitive && opens_none(*joined, *our_policy, ours.pages) &&
           opens_none(*joined, *their_policy, theirs.pages);
  };
  static const RE2 folders(R"((?m)^folders:[ \t]*\r?\n)");
  std::string_view anchor;
  const bool takes_rules = folders.Match(ours.text, 0, ours.text.size(), RE2::UNANCHORED, &anchor, 1);
  std::optional<std::string> text = ours.text;
  if (takes_rules) {
    // Their adoption was of other notes, so what it opens or releases must not count for ours.
    text = their_policy->adopted ? std::nullopt : vault::merge_text(starter, ours.text, theirs.text, true);
    if (will_do(text)) return text;
    const std::string rules = closing_rules(*our_policy, *their_policy, theirs.pages);
    text = ours.text;
    text->insert(anchor.data() + anchor.size() - ours.text.data(), with_line_ends(rules, line_end_of(ours.text)));
  }
  return will_do(text) ? text : std::nullopt;
}

}  // namespace memoor
