#include "gateway/replay.hpp"

#include "sqlite/erasure.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/sleep.hpp"

namespace memoor::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int kVersion = 2;
constexpr const char* kSchema = R"(
  CREATE TABLE states (hash TEXT PRIMARY KEY, given TEXT NOT NULL);
  CREATE TABLE conversations (key TEXT PRIMARY KEY, state TEXT NOT NULL, used_at INTEGER NOT NULL) WITHOUT ROWID)";

std::string write_given(const Given& given) {
  Json blocks = Json::array();
  for (const Block& block : given.blocks) {
    Json lines = Json::array();
    for (const Line& line : block.lines) lines.push_back(Json::array({line.text, line.id, line.stamp, line.passage}));
    blocks.push_back({{"turn", block.turn},
                      {"separate", block.shape == Shape::separate},
                      {"preamble", block.preamble},
                      {"lines", std::move(lines)}});
  }
  return dump({{"rebuilt", given.is_rebuilt}, {"blocks", std::move(blocks)}});
}

Result<Given> read_given(std::string_view text) {
  const JsonNode root = TRY(read_object(text, 5));
  Given given{.is_rebuilt = root["rebuilt"].bytes == "true"};
  for (const JsonNode& saved : root["blocks"].children) {
    Block& block = given.blocks.emplace_back(saved["turn"].text(),
                                             saved["separate"].bytes == "true" ? Shape::separate : Shape::joined,
                                             saved["preamble"].text());
    for (const JsonNode& line : saved["lines"].children) {
      const auto& items = line.children;
      if (items.size() != 4) return fail(Code::storage_failed, "The gateway's replay store is damaged.");
      block.lines.push_back({items[0].text(), items[1].text(), items[2].text(), items[3].text()});
    }
  }
  return given;
}

}  // namespace

Result<std::unique_ptr<ReplayStore>> ReplayStore::open(const Path& file,
                                                       std::optional<std::chrono::seconds> retention) {
  sql::Database database = TRY(sql::Database::open_disposable(file, kVersion, kSchema));
  TRY(database.script("PRAGMA secure_delete = ON"));
  std::unique_ptr<ReplayStore> store(new ReplayStore(std::move(database)));
  if (retention) {
    store->eraser_ = std::jthread(
        [self = store.get(), span = *retention](const std::stop_token& stop) { self->keep_erasing(span, stop); });
  }
  return store;
}

Result<Given> ReplayStore::load(std::span<const std::string> keys) {
  for (const std::string& key : keys | std::views::reverse) {
    const std::scoped_lock lock(mutex_);
    const auto text = TRY(database_.one("SELECT given FROM conversations JOIN states ON hash = state WHERE key = ?",
                                        {key}, [](const sql::Row& row) { return row.text(0); }));
    if (text) return read_given(*text);
  }
  return Given{};
}

Result<> ReplayStore::save(const std::string& key, const Given& given) {
  const std::string text = write_given(given);
  const std::string hash = sha256(text);
  const std::scoped_lock lock(mutex_);
  return database_.transact([&]() -> Result<> {
    TRY(database_.run("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?)", {key, hash, now()}));
    return database_.run("INSERT OR IGNORE INTO states VALUES (?, ?)", {hash, text});
  });
}

Result<> ReplayStore::erase_before(Instant time) {
  const std::scoped_lock lock(mutex_);
  TRY(database_.run("DELETE FROM conversations WHERE used_at < ?", {time}));
  TRY(database_.run("DELETE FROM states WHERE hash NOT IN (SELECT state FROM conversations)"));
  // The log still holds the text.
  return database_.changes() == 0 ? Result<>() : sql::truncate_wal(database_);
}

void ReplayStore::keep_erasing(std::chrono::seconds retention, const std::stop_token& stop) {
  const auto period = std::clamp<std::chrono::seconds>(retention / 20, 1s, 1h);
  do {
    if (!erase_before(now() - retention)) log(LogLevel::warning, "The gateway could not erase its old replay records.");
  } while (interruptible_sleep(period, stop));
}

}  // namespace memoor::gateway
