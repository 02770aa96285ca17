#include "memory/context/replay_store.hpp"

#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/json_scanner.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;

constexpr int kVersion = 2;
constexpr const char* kSchema = R"(
  CREATE TABLE states (hash TEXT PRIMARY KEY, given TEXT NOT NULL);
  CREATE TABLE conversations (key TEXT PRIMARY KEY, state TEXT NOT NULL, used_at INTEGER NOT NULL) WITHOUT ROWID)";

Json write_note_line(const NoteLine& line) {
  Json items = Json::array({line.text, line.id, line.hash, line.passage});
  if (line.label.empty()) return items;
  Json marks = Json::array();
  for (const NoteMark& mark : line.marks) marks.push_back({{"words", mark.words}, {"id", mark.id}});
  items.push_back({{"label", line.label},
                   {"origin", line.origin},
                   {"marks", std::move(marks)},
                   {"section", name_of(line.section)}});
  return items;
}

/// Four texts, and for a line that has a label, an object with its parts.
std::optional<NoteLine> read_note_line(std::span<const JsonNode> items) {
  if (items.size() != 4 && items.size() != 5) return std::nullopt;
  NoteLine line{items[0].text(), items[1].text(), items[2].text(), items[3].text()};
  if (items.size() == 4) return line;
  const JsonNode& parts = items[4];
  line.label = parts["label"].text();
  line.origin = parts["origin"].text();
  for (const JsonNode& mark : parts["marks"].children) line.marks.push_back({mark["words"].text(), mark["id"].text()});
  line.section = parse_name<NoteSection>(parts["section"].text()).value_or(NoteSection::opening);
  return line;
}

std::string write_state(const ChatState& state) {
  Json blocks = Json::array();
  for (const NoteBlock& block : state.blocks) {
    Json lines = Json::array();
    for (const NoteLine& line : block.lines) lines.push_back(write_note_line(line));
    blocks.push_back({{"turn", block.position.turn},
                      {"separate", block.position.is_separate},
                      {"preamble", block.preamble},
                      {"lines", std::move(lines)}});
  }
  return dump({{"rebuilt", state.is_rebuilt}, {"blocks", std::move(blocks)}});
}

Result<ChatState> read_state(std::string_view text) {
  static const Message kDamaged = msg("chat.replay_damaged", "The gateway's replay store is damaged.");
  const auto root = scan_json(text, '{', {});
  if (!root) return fail(Code::storage_failed, kDamaged);
  ChatState state{.is_rebuilt = (*root)["rebuilt"].bytes == "true"};
  for (const JsonNode& saved : (*root)["blocks"].children) {
    NoteBlock block{{saved["turn"].text(), saved["separate"].bytes == "true"}, saved["preamble"].text()};
    for (const JsonNode& line : saved["lines"].children) {
      auto note = read_note_line(line.children);
      if (!note) return fail(Code::storage_failed, kDamaged);
      block.lines.push_back(*std::move(note));
    }
    state.blocks.push_back(std::move(block));
  }
  return state;
}

}  // namespace

bool ReplayStore::has_file() const {
  std::error_code ignored;
  return exists(file_, ignored);
}

Result<> ReplayStore::open(std::optional<std::chrono::seconds> retention) {
  const Lock lock(mutex_);
  if (database_.handle() != nullptr) return {};
  database_ = TRY(sql::Database::open_disposable(file_, kVersion, kSchema));
  TRY(database_.script("PRAGMA secure_delete = ON"));
  if (!retention) return {};
  eraser_ = std::jthread([this, age = *retention](const std::stop_token& stop) {
    do {
      if (!erase_before(now() - age)) log(LogLevel::warning, "The gateway could not erase its old replay records.");
    } while (interruptible_sleep(std::clamp<std::chrono::seconds>(age / 20, 1s, 1h), stop));
  });
  return {};
}

Result<ChatState> ReplayStore::load(std::span<const std::string> keys) {
  for (const std::string& key : keys | std::views::reverse) {
    const Lock lock(mutex_);
    const auto text = TRY(database_.one("SELECT given FROM conversations JOIN states ON hash = state WHERE key = ?",
                                        {key}, sql::first_text));
    if (text) return read_state(*text);
  }
  return ChatState{};
}

Result<> ReplayStore::save(const std::string& key, const ChatState& state) {
  const std::string text = write_state(state);
  const std::string hash = sha256(text);
  const Lock lock(mutex_);
  return database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    TRY(database_.run("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?)", {key, hash, now()}));
    return database_.run("INSERT OR IGNORE INTO states VALUES (?, ?)", {hash, text});
  });
}

Result<> ReplayStore::erase_before(Instant time) {
  const Lock lock(mutex_);
  TRY(database_.run("DELETE FROM conversations WHERE used_at < ?", {time}));
  TRY(database_.run("DELETE FROM states WHERE hash NOT IN (SELECT state FROM conversations)"));
  // The write-ahead log still holds the deleted text.
  return database_.changes() == 0 ? Result<>() : sql::truncate_wal(database_);
}

Result<> ReplayStore::erase_all() {
  const Lock lock(mutex_);
  if (!has_file()) return {};
  // If the store was not opened, the file may have the tables of another version.
  sql::Database database = TRY(sql::Database::open(file_, sql::Durability::rebuildable));
  for (const std::string& table :
       TRY(database.all("SELECT name FROM sqlite_schema WHERE type = 'table'", {}, sql::first_text))) {
    TRY(database.run(fmt("DELETE FROM \"{}\"", table)));
  }
  return sql::erase_deleted(database);
}

}  // namespace memoor
