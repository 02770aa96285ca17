#include "purge/erasure.hpp"

#include "access/audit_erasure.hpp"
#include "git/history.hpp"
#include "sqlite/erasure.hpp"
#include "support/format.hpp"

namespace memoor {
namespace {

Result<> clean_audit(const Path& file, vault::View& view) {
  std::set<std::string> gone;
  for (const auto& [target, transaction] : TRY(access::written_targets(file))) {
    const bool is_known = TRY(view.find(target)) || !TRY(view.proposals_for(target)).empty() ||
                          TRY(view.history().is_in_any_history(target));
    if (is_known) continue;
    // What was rejected is in no file and not on the branch.
    const auto entry = TRY(view.history().transaction(transaction));
    if (!entry || entry->state != vault::TransactionState::rejected) gone.insert(target);
  }
  return access::erase_from_audit(file, gone);
}

/// It holds only what was added to conversations, and that is made again when they go on.
Result<> empty_replay_store(const Path& file) {
  if (std::error_code ignored; !exists(file, ignored)) return {};
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::rebuildable));
  for (const std::string& table : TRY(database.all("SELECT name FROM sqlite_schema WHERE type = 'table'", {},
                                                   [](const sql::Row& row) { return row.text(0); }))) {
    TRY(database.run(fmt("DELETE FROM \"{}\"", table)));
  }
  return sql::erase_deleted(database);
}

}  // namespace

Result<> erase_traces(Core& core) {
  const Path state = core.options.home / "state";
  const auto erase = [&](vault::Vault& vault) -> Result<> {
    TRY(vault.settle());
    TRY(core.writer->catch_up_engine());
    for (const vault::RepoId side : vault::kRepos) {
      TRY(git::release_replaced(vault.store(side).work_tree()));
      TRY(git::erase_unreachable(*vault.store(side).repository(), vault.store(side).folder()));
    }
    TRY(clean_audit(state / "audit.db", vault.view()));
    return vault.erase_deleted_from_catalog();
  };
  Result<> erased;
  TRY(core.writer->run(
      [&](vault::Vault& vault) -> Result<> {
        TRY(vault.publish());
        erased = erase(vault);
        return vault.refresh(vault::Vault::Depth::events);
      },
      vault::Vault::Depth::signatures));
  TRY(erased);
  TRY(empty_replay_store(state / "replay.db"));
  return core.engine->erase_removed();
}

}  // namespace memoor
