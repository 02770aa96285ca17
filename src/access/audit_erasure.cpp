#include "access/audit_erasure.hpp"

#include "sqlite/database.hpp"
#include "support/json.hpp"

namespace memoor::access {

Result<std::vector<std::pair<std::string, std::string>>> written_targets(const Path& file) {
  return TRY(sql::Database::open(file, sql::Durability::full))
      .all(
          "SELECT DISTINCT target, transaction_id FROM attempts WHERE target != '' AND transaction_id != '' AND result "
          "!= 'preview'",
          {}, [](const sql::Row& row) { return std::pair(row.text(0), row.text(1)); });
}

Result<> erase_from_audit(const Path& file, const std::set<std::string>& names) {
  sql::Database database = TRY(sql::Database::open(file, sql::Durability::full));
  const std::string list = dump(Json(names));
  TRY(database.run("UPDATE attempts SET target = 'purged' WHERE target IN (SELECT value FROM json_each(?))", {list}));
  TRY(database.run(
      "UPDATE attempts SET transaction_id = 'purged' WHERE transaction_id IN (SELECT value FROM json_each(?))",
      {list}));
  return sql::erase_deleted(database);
}

}  // namespace memoor::access
