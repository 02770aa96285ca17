#include "memory/read/status_reporter.hpp"

#include <algorithm>
#include <ranges>

#include "memory/closed_places.hpp"
#include "memory/visibility.hpp"
#include "record/layout.hpp"
#include "record/policy.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxProblems = 200;

/// The path that a rule with no match was probably meant for: a path that was closed because its name is similar, or
/// else a sibling with a similar name and no rule.
std::optional<std::string> intended_path(const FolderRule& rule, const Path& top, const Policy& policy) {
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
    // Such a path was closed automatically, so the owner has opened it on purpose.
    const bool is_lookalike =
        find_intended_path(path, rule.path) == path || find_numbered_copy(path, rule.path) == path;
    if (is_lookalike && rule.privacy >= Privacy::sensitive) return std::nullopt;
    const auto is_named = [&](const FolderRule& other) { return fold(other.path) == fold(path); };
    if (std::ranges::none_of(policy.folders, is_named)) others.push_back(at->path().filename());
  }
  const std::vector<std::string_view> names(others.begin(), others.end());
  return closest_name(names, wanted.filename().string()).transform([](auto name) { return std::string(name); });
}

/// A rule with no match may be for a folder on another device. If a similar name exists, it is more likely a typo.
std::optional<Problem> suspected_typo(const FolderRule& rule, const vault::View& view) {
  const Path& top = view.folder(vault::RepoId::vault);
  if (vault::exists_in_any_case(top, rule.path)) return std::nullopt;
  return intended_path(rule, top, view.policy()).transform([&](const std::string& place) {
    return Problem{std::string(kPolicyPath), 1,
                   msg("problem.rule_matches_nothing", "The rule for {} matches nothing. Did you mean {}?",
                       quote(rule.path), quote(place))};
  });
}

/// Adds the ids of the records that the embedder refuses to the reason why the index is degraded.
Result<> name_refused(search::Health& index, vault::View& view, const access::Client& caller) {
  constexpr size_t kMaxNamed = 20;
  std::vector<std::string> ids;
  for (const search::Key key : index.refused | std::views::take(kMaxNamed)) {
    if (const auto stored = TRY(view.at(key)); stored && may_see(caller, *stored)) ids.push_back(stored->record.id);
  }
  if (ids.empty()) return {};
  if (index.refused.size() > kMaxNamed) ids.emplace_back("…");
  index.detail = msg("index.refused_records", "{} Records: {}.", index.detail, join(ids, ", "));
  return {};
}

bool is_unlimited(const access::Client& caller) {
  return caller.user.empty() && caller.scopes.empty() && caller.domains.empty();
}

}  // namespace

Result<VaultStatus> StatusReporter::status(const access::Client& caller) const {
  // Both sources may wait or take a snapshot, so they are asked before this one is taken.
  const auto in_inbox = caller.is_owner() ? inbox_problems_() : std::vector<Problem>();
  const auto damage = damage_problems_(caller.is_owner());
  const auto view = TRY(reader_.scanned_snapshot());
  const auto counts = [&](auto... facts) { return caller.sees(facts...); };
  VaultStatus status{.revision = TRY(view->history().head(vault::RepoId::vault)),
                     .index = reader_.index_health(engine_.health(counts)),
                     .pending_transactions = TRY(view->history().count_pending(caller.is_owner() ? "" : caller.name)),
                     .writes_paused = registry_.paused(),
                     .vault = caller.is_owner() ? reader_.vault().folder().string() : "",
                     .problems = reader_.vault().blocking_problems(),
                     .client = caller.name};
  TRY(name_refused(status.index, *view, caller));
  status.problems.append_range(damage);
  for (const vault::RecordCount& count : TRY(visible_counts(*view, caller))) status.records += count.not_retired;
  for (Problem& problem : status.problems) {
    if (problem.path == kPolicyPath && !caller.is_owner()) {
      problem.message = msg("problem.policy_unreadable",
                            "The policy cannot be read. Until it is mended, every write waits for approval.");
    }
  }
  if (caller.is_owner()) {
    status.adopted = view->policy().adopted.transform(name_of<Adoption>).value_or("");
    for (const FolderRule& rule : view->policy().folders) {
      if (auto typo = suspected_typo(rule, *view)) status.problems.push_back(*std::move(typo));
    }
    for (const ClosedPlace& place : TRY(closed_places(*view)) | std::views::take(kMaxProblems)) {
      status.problems.push_back(question_about(place));
    }
    status.problems.append_range(in_inbox | std::views::take(kMaxProblems));
  }
  // A faulty file's user, scope and domain may be unknown, so a client with limits is told of no such file.
  if (!is_unlimited(caller)) return status;
  for (vault::FileProblem& found : TRY(view->problems(kMaxProblems))) {
    if (found.privacy <= caller.privacy) status.problems.push_back(std::move(found.problem));
  }
  return status;
}

}  // namespace memoor
