#include "restore/used_home.hpp"

#include "backup/scratch_folder.hpp"
#include "backup/snapshots.hpp"
#include "doctor/diagnostics.hpp"
#include "record/layout.hpp"
#include "record/starter.hpp"
#include "restore/swap.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/effective_policy.hpp"
#include "vault/pages.hpp"

namespace memoor::restore {
namespace {

constexpr size_t kExcerptBytes = 200;

std::string text_or_nothing(const Path& file) {
  return read_file(file, vault::kMaxPageBytes).value_or(std::nullopt).value_or("");
}

/// Damaged databases are left out, and so count as lost.
Result<> copy_sound_databases(const Home& home, const Home& copy) {
  for (const Path& file : git::list_folder(home.state())) {
    std::error_code ignored;
    if (file.extension() != ".db" || file == home.replay_db() || file_size(file, ignored) == 0) continue;
    if (check_database(file)) TRY(backup::copy_database(file, copy.state() / file.filename()));
  }
  return {};
}

Result<> copy_rules(const UsedHome& used) {
  std::string policy = starter_text(kPolicyPath);
  for (const Path& file : {used.home.last_good_policy(), used.vault / kPolicyPath}) {
    if (std::string text = text_or_nothing(file); !trim(text).empty() && parse_policy(text)) policy = std::move(text);
  }
  TRY(make_folders(used.copy.default_vault()));
  TRY(write_file(used.copy.default_vault() / kPolicyPath, policy, Sync::no));
  const std::string kept = text_or_nothing(used.home.kept_rules());
  return parse_json(kept) ? write_file(used.copy.kept_rules(), kept, Sync::no) : Result<>();
}

/// A ledger gets a random identity when it is made, which backups keep.
Result<std::string> ledger_identity(const Home& home) {
  return TRY(vault::PrivacyLedger::open(home.privacy_db(), home.default_vault()))->identity();
}

}  // namespace

Inventory list_records(const Path& vault, const Home& home, const Policy& policy) {
  Inventory records;
  for (const vault::RepoId repo : vault::kRepos) {
    const Path folder = repo == vault::RepoId::vault ? vault : home.private_store();
    for (const std::string& path : vault::list_pages(folder)) {
      if (vault::is_skipped(path, policy, nullptr, {})) continue;
      for (const vault::Version& version : vault::versions_in(path, text_or_nothing(folder / path))) {
        Record record = version.record;
        // A fault in a header closes a record only until it is mended, which a restore does.
        if (version.fault) record.privacy = Privacy::open;
        record = apply_policy(std::move(record), path, policy);
        records[record.id] = {repo, version.hash(), std::string(truncate(record.content, kExcerptBytes)),
                              record.privacy, is_retired(record.status)};
      }
    }
  }
  return records;
}

Result<Policy> load_policy(const Home& home, std::span<const FolderRule> to_keep) {
  const Path folder = home.default_vault();
  const auto ledger = TRY(vault::PrivacyLedger::open(home.privacy_db(), folder));
  vault::EffectivePolicy effective(folder / kPolicyPath, home, git::scratch_in(folder / ".git") / "adoption.md",
                                   *ledger);
  TRY(effective.refresh());
  for (const FolderRule& rule : to_keep) TRY(effective.keep(rule));
  return *effective.policy();
}

Result<std::optional<UsedHome>> UsedHome::read(const Home& home, const Path& vault, const Home& staged, Home copy) {
  UsedHome used{.home = home, .vault = vault, .copy = std::move(copy), .has_state = holds_data(home.state())};
  if (!used.has_state && !holds_data(vault)) return std::nullopt;
  TRY(make_folders(used.copy.state()));
  TRY(copy_sound_databases(home, used.copy));
  TRY(copy_rules(used));
  used.has_ledger = backup::is_present(used.copy.privacy_db());
  // A home that has lost its ledger cannot show that it is another one.
  used.is_same_home =
      used.has_ledger ? TRY(ledger_identity(used.copy)) == TRY(ledger_identity(staged)) : used.has_state;
  used.policy = TRY(load_policy(used.copy));
  used.records = list_records(vault, home, used.policy);
  return used;
}

}  // namespace memoor::restore
