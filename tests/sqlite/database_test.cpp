#include "sqlite/database.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(Sqlite, AFailedTransactionLeavesNothing) {
  const TempFolder folder;
  auto database = must(sql::Database::open_disposable(folder / "a.db", 1, "CREATE TABLE t(x UNIQUE)"));
  EXPECT_FALSE(database.transact([&]() -> Result<> {
    TRY(database.run("INSERT INTO t VALUES (?)", {"a"}));
    return database.run("INSERT INTO t VALUES (?)", {"a"});
  }));
  EXPECT_EQ(must(database.integer("SELECT count(*) FROM t")), 0);
}

TEST(Sqlite, ADamagedDisposableDatabaseIsMadeAnew) {
  const TempFolder folder;
  must(write_file(folder / "a.db", std::string(8192, 'x')));
  auto database = must(sql::Database::open_disposable(folder / "a.db", 1, "CREATE TABLE t(x)"));
  EXPECT_EQ(must(database.integer("SELECT count(*) FROM t")), 0);
}

}  // namespace
}  // namespace memoor
