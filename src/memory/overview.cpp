// The vault as a whole: its domains, its two guides and its status.

#include "memory/overview.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "memory/closed_notes.hpp"
#include "memory/damage_monitor.hpp"
#include "memory/inbox.hpp"
#include "memory/present.hpp"
#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "record/secrets.hpp"
#include "record/similar_paths.hpp"
#include "record/starter.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxProblems = 200;

Result<std::string> read_guide(const vault::View& view, std::string_view path) {
  // A file of the user's that only happens to have this name.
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
  const std::string index = read_guide(view, kIndexPath).value_or("");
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

/// The place that a rule which matches nothing may be meant for: one that has been closed for its like name, or else
/// one of a like name beside it that has no rule.
std::optional<std::string> place_meant_by(const FolderRule& rule, const Path& top, const Policy& policy) {
  for (const FolderRule& kept : policy.kept_rules) {
    const bool is_guessed = kept.privacy > apply_written_policy({}, kept.path, policy).privacy;
    if (is_guessed && find_intended_path(kept.path, rule.path) == kept.path) return kept.path;
  }
  const Path wanted = top / rule.path;
  std::vector<std::string> others;
  std::error_code error;
  for (std::filesystem::directory_iterator at(wanted.parent_path(), error), end; !error && at != end;
       at.increment(error)) {
    const std::string path = Path(rule.path).replace_filename(at->path().filename());
    // Such a place would have been closed, so the owner has answered for it.
    const bool is_lookalike =
        find_intended_path(path, rule.path) == path || find_numbered_copy(path, rule.path) == path;
    if (is_lookalike && rule.privacy >= Privacy::sensitive) return std::nullopt;
    const auto is_named = [&](const FolderRule& other) { return fold(other.path) == fold(path); };
    if (std::ranges::none_of(policy.folders, is_named)) others.push_back(at->path().filename());
  }
  const std::vector<std::string_view> names(others.begin(), others.end());
  return closest_name(names, wanted.filename().string()).transform([](auto name) { return std::string(name); });
}

/// A rule that matches nothing may be for a folder that another device has. Beside a like name, it is more likely a
/// slip.
std::optional<Problem> slip_in(const FolderRule& rule, const vault::View& view) {
  const Path& top = view.folder(vault::RepoId::vault);
  if (vault::exists_in_any_case(top, rule.path)) return std::nullopt;
  return place_meant_by(rule, top, view.policy()).transform([&](const std::string& place) {
    return Problem{std::string(kPolicyPath), 1,
                   fmt("The rule for {} matches nothing. Did you mean {}?", quote(rule.path), quote(place))};
  });
}

bool is_unlimited(const access::Client& caller) {
  return caller.user.empty() && caller.scopes.empty() && caller.domains.empty();
}

}  // namespace

Result<std::vector<Domain>> domains_for(vault::View& view, const access::Client& caller) {
  auto domains = TRY(named_domains(view));
  std::erase_if(domains, [&](const auto& one) { return !may_know_domain(caller, view.policy(), one.first); });
  for (const vault::RecordCount& tally : TRY(tallies_for(view, caller))) {
    if (tally.live == 0) continue;
    domains[tally.domain].name = tally.domain;
    domains[tally.domain].records += tally.live;
  }
  return std::ranges::to<std::vector>(domains | std::views::values);
}

Result<std::vector<Domain>> Reads::domains(const access::Client& caller) const {
  const auto view = TRY(core_.read());
  return domains_for(*view, caller);
}

Result<std::vector<ScopeSize>> Reads::scopes(const access::Client& caller) const {
  const auto view = TRY(core_.read());
  std::map<std::string, ScopeSize> scopes;
  for (const vault::RecordCount& tally : TRY(tallies_for(*view, caller))) {
    if (tally.live > 0) scopes.try_emplace(tally.scope, tally.scope).first->second.records += tally.live;
  }
  return std::ranges::to<std::vector>(scopes | std::views::values);
}

Result<std::string> Reads::guide(const access::Client& caller, std::string_view path) const {
  if (path != kIndexPath && path != kPolicyPath)
    return fail(Code::not_found, fmt("There is no guide {}.", quote(path)));
  const auto view = TRY(core_.read());
  std::string text = TRY(read_guide(*view, path));
  if (caller.is_owner()) return text;

  // The header holds the folder rules, which name what is private. What it enforces, receipts tell.
  static const RE2 header(R"((?s)^\x{FEFF}?\s*---.*?\n---[^\n]*\n?)");
  if (path == kPolicyPath) RE2::Replace(&text, header, "");
  std::vector<std::string> hidden;
  for (const auto& [name, domain] : TRY(named_domains(*view))) {
    if (!may_know_domain(caller, view->policy(), name))
      hidden.append_range(std::array{fmt("`{}`", name), "domains/" + name});
  }
  for (const FolderRule& rule : strictest_rules(view->policy())) {
    const bool is_guide = is_path_under(kIndexPath, rule.path) || is_path_under(kPolicyPath, rule.path);
    if (rule.privacy > caller.privacy && !is_guide) hidden.push_back(fold(rule.path));
  }
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase_if(lines, [&](std::string_view line) {
    return std::ranges::any_of(hidden,
                               [folded = fold(line)](const std::string& name) { return folded.contains(name); });
  });
  return join(lines, "\n");
}

Result<VaultStatus> Reads::status(const access::Client& caller) const {
  if (caller.is_owner()) core_.inbox->look();
  const std::vector<Problem> damage = core_.damage->problems(caller.is_owner());
  const auto view = TRY(core_.read());
  const auto counts = [&](auto... facts) { return caller.sees(facts...); };
  VaultStatus status{.revision = TRY(view->history().head(vault::RepoId::vault)),
                     .index = core_.writer->qualify(core_.engine->health(counts)),
                     .pending_transactions = TRY(view->history().count_pending(caller.is_owner() ? "" : caller.name)),
                     .writes_paused = core_.registry->paused(),
                     .vault = caller.is_owner() ? core_.vault->folder().string() : "",
                     .problems = core_.vault->blocking_problems(),
                     .client = caller.name};
  status.problems.append_range(damage);
  for (const vault::RecordCount& tally : TRY(tallies_for(*view, caller))) status.records += tally.live;
  for (Problem& problem : status.problems) {
    if (problem.path == kPolicyPath && !caller.is_owner()) {
      problem.message = "The policy cannot be read. Until it is mended, every write waits for approval.";
    }
  }
  if (caller.is_owner()) {
    status.adopted = view->policy().adopted.transform(name_of<Adoption>).value_or("");
    for (const FolderRule& rule : view->policy().folders) {
      if (auto slip = slip_in(rule, *view)) status.problems.push_back(*std::move(slip));
    }
    for (const ClosedPlace& place : TRY(closed_places(*view)) | std::views::take(kMaxProblems)) {
      status.problems.push_back(question_about(place));
    }
    status.problems.append_range(core_.inbox->problems() | std::views::take(kMaxProblems));
  }
  // Whose a faulty file is cannot always be told, so a client with limits hears of none.
  if (!is_unlimited(caller)) return status;
  for (vault::FileProblem& found : TRY(view->problems(kMaxProblems))) {
    if (found.privacy <= caller.privacy) status.problems.push_back(std::move(found.problem));
  }
  return status;
}

}  // namespace memoor
