#include "record/policy.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <utility>

#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr auto kOwnFolders =
    std::to_array<std::string_view>({"domains", "decisions", "sources", kSessionsDomain, kRetiredFolder});

/// Whether the path is the folder or lies under it. Both are folded; an empty folder is the whole vault.
bool within(std::string_view path, std::string_view folder) {
  return folder.empty() || (path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/'));
}

bool is_same_path(std::string_view one, std::string_view other) { return fold(one) == fold(other); }

/// The domain and the privacy of a folded path, each from the most specific rule that gives one.
FolderRule rule_for(std::string_view path, const Policy& policy) {
  FolderRule found;
  size_t domain_depth = 0, privacy_depth = 0;
  for (const FolderRule& rule : policy.folders) {
    const std::string folder = fold(rule.path);
    if (!within(path, folder)) continue;
    if (!rule.domain.empty() && folder.size() >= domain_depth) {
      found.domain = rule.domain;
      domain_depth = folder.size();
    }
    if (rule.privacy && folder.size() >= privacy_depth) {
      found.privacy = rule.privacy;
      privacy_depth = folder.size();
    }
  }
  return found;
}

/// Whether a rule is for a domain's own folder or page.
bool is_rule_of_domain(const std::string& domain, const FolderRule& rule) {
  const std::string domain_folder = folder_of_domain(domain), path = fold(rule.path);
  return path == domain_folder || path == domain_folder + ".md";
}

/// The minimum level of a domain's records in any folder. It is the level of the domain's own folder or page. If that
/// has none, and the domain is not a starter domain, it is the lowest level of the rules that assign the domain.
Privacy privacy_of_domain(const std::string& domain, const Policy& policy) {
  constexpr auto kStarterDomains = std::to_array<std::string_view>(
      {"projects", "people", "preferences", "operations", "notes", "decisions", "sources", kSessionsDomain});
  std::optional<Privacy> own, named;
  for (const FolderRule& rule : policy.folders) {
    if (is_rule_of_domain(domain, rule)) own = std::max(own, rule.privacy);
    if (rule.domain == domain)
      named = std::min(named.value_or(Privacy::no_upload), rule.privacy.value_or(Privacy::open));
  }
  if (std::ranges::contains(kStarterDomains, domain)) named.reset();
  return own.value_or(named.value_or(Privacy::open));
}

std::string_view default_domain(const Record& record) {
  if (record.kind == Kind::preference) return "preferences";
  return record.scope.starts_with(kProjectPrefix) ? "projects" : "notes";
}

bool touches(const ReviewSubject& subject, std::string_view folder) {
  const auto in_domain = [&](const Record* record) {
    if (record == nullptr || record->domain.empty()) return false;
    const std::string domain_folder = folder_of_domain(record->domain);
    return within(domain_folder, folder) || folder == domain_folder + ".md";
  };
  return within(fold(subject.path), folder) || in_domain(subject.before) || in_domain(subject.after);
}

/// Why the rule makes a write wait for approval; empty if it does not.
std::string_view review_rule_reason(ReviewRule rule, const Record* before, const Record* after) {
  const auto is_sensitive = [](const Record* record) { return record && record->privacy >= Privacy::sensitive; };
  const auto is_pinned = [](const Record* record) { return record && record->pinned; };
  const auto choice = [](const Record* record) { return record ? record->in_profile : InProfile::automatic; };
  const auto is_verified = [](const Record* record) { return record && record->confidence == Confidence::verified; };
  switch (rule) {
    case ReviewRule::all: return "every write needs approval";
    case ReviewRule::sensitive:
      return is_sensitive(before) || is_sensitive(after) ? "it concerns a sensitive record" : "";
    case ReviewRule::pinning:
      if (is_pinned(after) && !is_pinned(before)) return "it pins a record";
      return after && choice(after) != choice(before) ? "it changes what the profile holds" : "";
    case ReviewRule::pinned:
      if (is_pinned(before)) return "it changes a pinned record";
      return choice(before) == InProfile::always ? "it changes a record that the owner put in the profile" : "";
    case ReviewRule::verified:
      if (!is_verified(after)) return "";
      if (!is_verified(before)) return "it marks a record as verified";
      if (after->effective_at != before->effective_at) return "it changes when a verified record holds";
      return after->content != before->content || after->title != before->title ? "it changes verified text" : "";
  }
  return {};
}

/// The first of `a`, `a/b` and `a/b/c.md` that passes the test. The test receives the case-folded path.
template <class Test>
std::optional<std::string> first_matching_prefix(std::string_view page, const Test& test) {
  for (size_t end = 0; end < page.size();) {
    end = std::min(page.find('/', end + 1), page.size());
    if (test(fold(page.substr(0, end)))) return std::string(page.substr(0, end));
  }
  return std::nullopt;
}

}  // namespace

std::string as_rule_path(std::string_view typed) {
  std::vector<std::string_view> parts = split(typed, '/');
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  return join(parts, "/");
}

bool is_valid_rule_path(std::string_view path) {
  const auto is_invalid = [](std::string_view part) { return trim(part) != part || part == "." || part == ".."; };
  return !path.empty() && is_utf8(path) && path.find_first_of("*?\\\r\n") == std::string_view::npos &&
         std::ranges::none_of(split(path, '/'), is_invalid);
}

bool is_path_under(std::string_view path, std::string_view folder) { return within(fold(path), fold(folder)); }

bool is_in_memoor_folder(std::string_view path) {
  const size_t slash = path.find('/');
  return slash != std::string_view::npos && std::ranges::contains(kOwnFolders, fold(path.substr(0, slash)));
}

Policy fail_closed_policy(const Policy& last_good) {
  Policy closed = last_good;
  closed.is_closed = true;
  closed.review.insert(ReviewRule::all);
  closed.commit_sensitive = false;

  const auto privacy_of = [&](std::string_view folder) -> std::optional<Privacy>& {
    const auto rule = std::ranges::find(closed.folders, folder, [](const FolderRule& one) { return fold(one.path); });
    return (rule != closed.folders.end() ? *rule : closed.folders.emplace_back(std::string(folder))).privacy;
  };
  // Memoor's own folders keep the level that they had, whatever the rule for the whole vault becomes.
  for (const auto folder : kOwnFolders) {
    privacy_of(folder) = rule_for(folder, last_good).privacy.value_or(Privacy::open);
  }
  privacy_of("") = rule_for("", last_good).privacy.value_or(Privacy::sensitive);
  for (FolderRule& rule : closed.folders) {
    const bool own = std::ranges::any_of(kOwnFolders, [&](auto folder) { return within(fold(rule.path), folder); });
    if (!own && rule.privacy) rule.privacy = std::max(*rule.privacy, Privacy::sensitive);
  }
  return closed;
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

std::optional<Privacy> parse_privacy(std::string_view text) {
  return ascii_lower(trim(text)) == "private" ? Privacy::sensitive : parse_name<Privacy>(text);
}

const FolderRule* closest_rule(std::string_view path, std::span<const FolderRule> rules) {
  const FolderRule* closest = nullptr;
  for (const FolderRule& rule : rules) {
    const bool is_closer = closest == nullptr || rule.path.size() >= closest->path.size();
    if (rule.privacy && is_closer && is_path_under(path, rule.path)) closest = &rule;
  }
  return closest;
}

const FolderRule* kept_rule_for(std::string_view path, const std::string& domain, const Policy& policy) {
  const FolderRule* strictest = closest_rule(path, policy.kept_rules);
  for (const FolderRule& rule : policy.kept_rules) {
    if (is_rule_of_domain(domain, rule) && (strictest == nullptr || rule.privacy > strictest->privacy))
      strictest = &rule;
  }
  return strictest != nullptr && strictest->privacy >= Privacy::sensitive ? strictest : nullptr;
}

std::vector<FolderRule> strictest_rules(const Policy& policy) {
  std::vector<FolderRule> written = policy.folders;
  for (const FolderRule& rule : policy.folders) {
    const Privacy level = rule.domain.empty() ? Privacy::open : privacy_of_domain(rule.domain, policy);
    if (level >= Privacy::sensitive) written.push_back({folder_of_domain(rule.domain), "", level});
  }
  std::map<std::string, FolderRule> merged;
  for (const auto* rules : {&policy.kept_rules, &std::as_const(written)}) {
    for (const FolderRule& rule : *rules) {
      if (!rule.privacy) continue;
      const FolderRule *kept = closest_rule(rule.path, policy.kept_rules), *now = closest_rule(rule.path, written);
      const auto level = std::max(kept ? kept->privacy : std::nullopt, now ? now->privacy : std::nullopt);
      merged[fold(rule.path)] = {rule.path, "", level};
    }
  }
  return std::ranges::to<std::vector>(merged | std::views::values);
}

Record apply_policy(Record record, std::string_view path, const Policy& policy) {
  record = apply_written_policy(std::move(record), path, policy);
  if (const FolderRule* kept = kept_rule_for(path, record.domain, policy)) {
    record.privacy = std::max(record.privacy, *kept->privacy);
  }
  return record;
}

Record apply_written_policy(Record record, std::string_view path, const Policy& policy) {
  const std::string folded = fold(path);
  FolderRule rule = rule_for(folded, policy);
  if (policy.adopted && !rule.privacy && !is_in_memoor_folder(path)) rule.privacy = Privacy::sensitive;
  if (within(folded, kSessionsDomain)) record.domain = kSessionsDomain;
  if (record.domain.empty()) record.domain = rule.domain;
  if (record.domain.empty()) record.domain = domain_of_path(path);
  if (record.domain.empty()) record.domain = default_domain(record);
  record.privacy =
      std::max({record.privacy, rule.privacy.value_or(Privacy::open), privacy_of_domain(record.domain, policy)});
  if (within(folded, kRetiredFolder) && !is_retired(record.status)) {
    record.status = record.superseded_by.empty() ? Status::archived : Status::superseded;
  }
  return record;
}

std::string folder_rules_key(const Policy& policy) {
  std::vector<std::string> rules;
  rules.reserve(policy.folders.size());
  for (const FolderRule& rule : policy.folders) {
    rules.push_back(fmt("{} {} {}", rule.privacy ? name_of(*rule.privacy) : "", rule.domain, fold(rule.path)));
  }
  for (const FolderRule& rule : policy.kept_rules) {
    rules.push_back(fmt("kept {} {}", name_of(*rule.privacy), fold(rule.path)));
  }
  if (policy.adopted) rules.emplace_back("adopted");
  std::ranges::sort(rules);
  return sha256(join(rules, "\n")).substr(0, 32);
}

std::optional<std::string> review_reason(const Policy& policy, const ReviewSubject& subject) {
  if (subject.before && subject.after && subject.after->privacy < subject.before->privacy) {
    return "it lowers a record's privacy";
  }
  for (const ReviewRule rule : policy.review) {
    if (const auto reason = review_rule_reason(rule, subject.before, subject.after); !reason.empty()) {
      return std::string(reason);
    }
  }
  for (const std::string& folder : policy.review_folders) {
    if (touches(subject, fold(folder))) return fmt("writes to {} need approval", folder.empty() ? "the vault" : folder);
  }
  return std::nullopt;
}

std::optional<std::string> find_numbered_copy(std::string_view page, std::string_view rule_path) {
  const std::string rule = fold(rule_path);
  return first_matching_prefix(page, [&](const std::string& prefix) {
    return prefix.starts_with(rule) && original_of(prefix + ".md") == rule + ".md";
  });
}

std::optional<std::string> find_intended_path(std::string_view page, std::string_view rule_path) {
  const std::filesystem::path rule = fold(rule_path);
  return first_matching_prefix(page, [&](const std::filesystem::path& prefix) {
    if (prefix.filename() == rule.filename() || prefix == rule.string() + ".md") return true;
    return prefix.parent_path() == rule.parent_path() && prefix.extension() == rule.extension() &&
           is_mistyped(rule.stem().string(), prefix.stem().string());
  });
}

}  // namespace memoor
