#include "memory/erasure.hpp"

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
                          TRY(view.database().integer("SELECT count(*) FROM versions WHERE id = ?", {target})) > 0;
    if (is_known) continue;
    // What was rejected is in no file and not on the branch.
    const auto entry = TRY(view.transaction(transaction));
    if (!entry || entry->stage != vault::Stage::rejected) gone.insert(target);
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
    for (const vault::Side side : vault::kSides) {
      TRY(vault::release_replaced(vault.store(side).work_tree()));
      TRY(git::erase_unreachable(*vault.store(side).repository(), vault.store(side).folder()));
    }
    TRY(clean_audit(state / "audit.db", vault.view()));
    TRY(vault.view().database().run("COMMIT"));
    return sql::erase_deleted(vault.view().database());
  };
  Result<> erased;
  TRY(core.writer->run(
      [&](vault::Vault& vault) -> Result<> {
        TRY(vault.publish());
        erased = erase(vault);
        return vault.refresh(vault::Vault::Depth::news);
      },
      vault::Vault::Depth::survey));
  TRY(erased);
  TRY(empty_replay_store(state / "replay.db"));
  return core.engine->erase_removed();
}

}  // namespace memoor
