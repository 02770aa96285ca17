#include "restore/later_privacy.hpp"

#include <algorithm>

#include "git/ancestry.hpp"
#include "memory/visibility.hpp"
#include "record/layout.hpp"
#include "record/starter.hpp"
#include "record/submission.hpp"
#include "server/service.hpp"
#include "support/text.hpp"
#include "vault/ledger_merge.hpp"

namespace memoor::restore {
namespace {

bool is_stricter_in_any_way(const Policy& later, const Policy& earlier) {
  const auto adds_to = [](const auto& theirs, const auto& ours) {
    return !std::ranges::all_of(ours, [&](const auto& item) { return std::ranges::contains(theirs, item); });
  };
  const auto is_raised = [&](const FolderRule& rule) {
    const std::string page = rule.path.empty() ? "page.md" : rule.path + "/page.md";
    return apply_written_policy({}, page, later).privacy > apply_written_policy({}, page, earlier).privacy;
  };
  return adds_to(earlier.review, later.review) || adds_to(earlier.review_folders, later.review_folders) ||
         adds_to(earlier.ignore, later.ignore) || (earlier.commit_sensitive && !later.commit_sensitive) ||
         (may_push(earlier) && !may_push(later)) || is_raised(FolderRule()) ||
         std::ranges::any_of(later.folders, is_raised) || std::ranges::any_of(earlier.folders, is_raised);
}

/// The records that the vault's history says were moved to a private store.
Result<std::set<std::string>> withdrawn_ids(const Path& vault) {
  const auto repository = TRY(git::Repository::open(vault));
  std::set<std::string> ids;
  for (const git::Id& commit : TRY(git::commits_between(repository, {}, TRY(repository.head()).commit))) {
    const auto metadata = vault::parse_commit_metadata(TRY(repository.commit(commit)).message);
    for (const vault::Step& step : metadata.value_or(vault::CommitMetadata()).steps) {
      if (step.operation == vault::kWithdrawal) ids.insert(step.id);
    }
  }
  return ids;
}

/// The record, if it is below this level.
Result<std::optional<Memory>> if_more_open(Service& staged, const std::string& id, Privacy level) {
  const auto view = TRY(staged.reader->snapshot());
  auto stored = TRY(view->find(id));
  if (!stored || stored->record.privacy >= level) return std::nullopt;
  return TRY(to_memory(*view, access::local_owner(), *std::move(stored)));
}

}  // namespace

Result<bool> adopt_later_rules(const Home& staged, const UsedHome& used) {
  const Path file = staged.default_vault() / kPolicyPath;
  const std::string text = TRY(read_file(used.copy.default_vault() / kPolicyPath)).value_or("");
  // The rules that another home started with were nobody's choice.
  const bool is_chosen = used.is_same_home || text != starter_text(kPolicyPath);
  const Policy earlier = TRY(load_policy(staged));
  const bool replaces = is_chosen && text != TRY(read_file(file)) && is_stricter_in_any_way(used.policy, earlier);
  if (replaces) TRY(write_file(file, text));
  TRY(vault::merge_ledger(staged.privacy_db(), used.copy.privacy_db()));
  TRY(load_policy(staged, is_chosen ? used.policy.kept_rules : std::vector<FolderRule>()));
  return replaces;
}

Result<Levels> later_levels(const Home& staged, const Inventory& restored, const UsedHome& used) {
  const auto staged_ledger = TRY(vault::PrivacyLedger::open(staged.privacy_db(), staged.default_vault()));
  const auto ledger = TRY(vault::PrivacyLedger::open(used.copy.privacy_db(), used.vault));
  // Without the ledger, only the history knows of a record that has left the vault, and it does not give the level.
  std::set<std::string> withdrawn;
  if (!used.has_ledger) withdrawn = withdrawn_ids(used.vault).value_or(std::set<std::string>());
  Levels levels;
  for (const auto& [id, record] : restored) {
    Privacy level = TRY(ledger->level_of(id));
    if (const auto later = used.records.find(id); later != used.records.end()) {
      level = std::max(level, later->second.privacy);
    } else if (record.repo == vault::RepoId::vault && withdrawn.contains(id)) {
      level = Privacy::no_upload;
    }
    if (level > record.privacy && level > TRY(staged_ledger->level_of(id))) levels[id] = level;
  }
  return levels;
}

Result<> raise_levels(Service& staged, const Levels& levels) {
  for (const auto& [id, level] : levels) {
    const auto memory = TRY(if_more_open(staged, id, level));
    if (!memory) continue;
    const Json patch = {
        {"privacy", name_of(level)}, {"expected_revision", memory->revision}, {"reason", "Kept by a restore"}};
    if (staged.writes.submit(access::local_owner(), read_submission({Form::patch, id}, patch))) continue;
    TRY(staged.writer.run([&](vault::Vault& vault) { return vault.close({id}); }));
  }
  return {};
}

Result<> check_levels(Service& staged, const Levels& levels) {
  for (const auto& [id, level] : levels) {
    if (!TRY(if_more_open(staged, id, level))) continue;
    return fail(Code::invalid_request,
                fmt("The backup's record {} could not be made `{}`, as it is now.", quote(id), name_of(level)),
                "To restore all the same, add --allow-looser-privacy.");
  }
  return {};
}

}  // namespace memoor::restore
