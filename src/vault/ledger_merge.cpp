#include "vault/ledger_merge.hpp"

#include "sqlite/database.hpp"

namespace memoor::vault {

Result<> merge_ledger(const Path& file, const Path& later) {
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(database.run("ATTACH ? AS later", {later.native()}));
  // Withdrawals are left out, so that one which a sync brings again counts as new.
  return database.script(R"(
    BEGIN;
    DELETE FROM main.released WHERE strength < (SELECT strength FROM later.notes WHERE name = released.name);
    INSERT OR IGNORE INTO main.released SELECT * FROM later.released;
    INSERT INTO main.notes SELECT * FROM later.notes WHERE true
      ON CONFLICT DO UPDATE SET strength = max(strength, excluded.strength), size = max(size, excluded.size);
    INSERT OR IGNORE INTO main.marks SELECT * FROM later.marks;
    UPDATE OR REPLACE main.marks SET strength = notes.strength FROM main.notes
      WHERE notes.name = marks.name AND notes.strength != marks.strength;
    INSERT OR IGNORE INTO main.aliases SELECT * FROM later.aliases;
    COMMIT)");
}

}  // namespace memoor::vault
