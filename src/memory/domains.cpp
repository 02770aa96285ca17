#include "memory/domains.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "git/work_tree.hpp"
#include "memory/visibility.hpp"
#include "record/layout.hpp"
#include "record/secrets.hpp"
#include "record/starter.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

Result<std::string> read_root_page(const vault::View& view, std::string_view path) {
  // In an adopted vault, a private file of the user's may have this name by chance.
  if (privacy_of_root_page(path, view.policy()) > Privacy::internal) return starter_text(path);
  const std::string name(path);
  const Path& top = view.folder(vault::RepoId::vault);
  TRY(git::check_route(top, name));
  return mask_secrets(TRY(read_file(top / name, vault::kMaxPageBytes)).value_or(""));
}

/// Every domain that INDEX.md has a row for, or that has a page.
Result<std::map<std::string, Domain>> named_domains(vault::View& view) {
  static const RE2 row(R"(\s*\|\s*`([^`|]+)`\s*\|\s*(.*?)\s*\|?\s*)");
  std::map<std::string, Domain> domains;
  const std::string index = read_root_page(view, kIndexPath).value_or("");
  bool is_in_table = false;
  for (const std::string_view line : split(index, '\n')) {
    if (!trim(line).starts_with('|')) is_in_table = false;
    std::string name, description;
    if (!RE2::FullMatch(line, row, &name, &description)) {
      is_in_table =
          is_in_table || (trim(line).starts_with('|') && (fold(line).contains("domain") || line.contains("领域")));
    } else if (const auto domain = parse_domain(name); domain && is_in_table) {
      domains[*domain] = {*domain, description};
    }
  }
  for (const std::string& page : TRY(view.pages_in(vault::RepoId::vault, "domains"))) {
    if (const std::string name = domain_of_path(page); !name.empty()) domains[name].name = name;
  }
  return domains;
}

bool may_know_domain(const access::Client& caller, const Policy& policy, const std::string& domain) {
  const Record probe{.domain = domain, .privacy = Privacy::open};
  return caller.allows_domain(domain) &&
         apply_policy(probe, folder_of_domain(domain) + "/new.md", policy).privacy <= caller.privacy;
}

}  // namespace

Result<std::vector<Domain>> domains_for(vault::View& view, const access::Client& caller) {
  auto domains = TRY(named_domains(view));
  std::erase_if(domains, [&](const auto& one) { return !may_know_domain(caller, view.policy(), one.first); });
  for (const vault::RecordCount& count : TRY(visible_counts(view, caller))) {
    if (count.not_retired == 0) continue;
    domains[count.domain].name = count.domain;
    domains[count.domain].records += count.not_retired;
  }
  return std::ranges::to<std::vector>(domains | std::views::values);
}

Result<std::string> root_page_for(vault::View& view, const access::Client& caller, std::string_view path) {
  std::string text = TRY(read_root_page(view, path));
  if (caller.is_owner()) return text;

  // The header's folder rules name private folders, so clients do not get it. Receipts tell them which rules apply.
  static const RE2 header(R"((?s)^\x{FEFF}?\s*---.*?\n---[^\n]*\n?)");
  if (path == kPolicyPath) RE2::Replace(&text, header, "");
  std::vector<std::string> hidden;
  for (const auto& [name, domain] : TRY(named_domains(view))) {
    if (!may_know_domain(caller, view.policy(), name))
      hidden.append_range(std::array{fmt("`{}`", name), "domains/" + name});
  }
  for (const FolderRule& rule : strictest_rules(view.policy())) {
    const bool covers_root_page = is_path_under(kIndexPath, rule.path) || is_path_under(kPolicyPath, rule.path);
    if (rule.privacy > caller.privacy && !covers_root_page) hidden.push_back(fold(rule.path));
  }
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase_if(lines, [&](std::string_view line) {
    return std::ranges::any_of(hidden,
                               [folded = fold(line)](const std::string& name) { return folded.contains(name); });
  });
  return join(lines, "\n");
}

}  // namespace memoor
