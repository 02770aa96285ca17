#include "search/text_store.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "search/fts5.hpp"
#include "search/question.hpp"
#include "sqlite/erasure.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

/// Raise it when the tables, the analyzer or the cutting of passages change.
constexpr int kTextVersion = 4;

// `passages` is read whole at every start, so the text is kept apart. The analyzer's terms reach FTS5 with spaces
// between them, and its tokenizer is told to split on nothing else that they can hold.
constexpr const char* kTextSchema = R"(
  CREATE TABLE passages(id INTEGER PRIMARY KEY AUTOINCREMENT, key, stamp, starts, ends, source, text, importance,
                        length, status, traits, user_id, scope, domain, audience, privacy, named_first,
                        named_days);
  CREATE INDEX passages_by_key ON passages(key);
  CREATE TABLE texts(id INTEGER PRIMARY KEY, first_byte, end_byte, text, labels);
  CREATE VIRTUAL TABLE terms USING fts5(words, content='', contentless_delete=1,
                                        tokenize="ascii tokenchars '+#._-/:@'"))";

Result<> read_catalog(sql::Database& database, Catalog& catalog) {
  std::vector<Entry> entries;
  // Room to grow costs no memory until it is used, and spares a copy at the first write.
  entries.reserve(2 * static_cast<size_t>(TRY(database.integer("SELECT count(*) FROM passages"))));
  TRY(database.each("SELECT * FROM passages ORDER BY id", {}, [&](const sql::Row& row) {
    const Shelf shelf{row.text(11), row.text(12), row.text(13), row.text(14), static_cast<Privacy>(row.integer(15))};
    entries.push_back({.identity = {row.integer(1), row.integer(2)},
                       .starts = Instant(std::chrono::seconds(row.integer(3))),
                       .ends = Instant(std::chrono::seconds(row.integer(4))),
                       .source = row.integer(5),
                       .text = row.integer(6),
                       .id = row.integer(0),
                       .shelf = catalog.number(shelf),
                       .importance = static_cast<float>(row.real(7)),
                       .named_first = static_cast<int32_t>(row.integer(16)),
                       .named_days = static_cast<uint16_t>(row.integer(17)),
                       .length = static_cast<uint16_t>(row.integer(8)),
                       .status = static_cast<Status>(row.integer(9)),
                       .traits = static_cast<uint8_t>(row.integer(10))});
  }));
  catalog.add(std::move(entries));
  return {};
}

Result<sql::Database> open_and_read(const Path& path, Catalog& catalog) {
  catalog = {};
  sql::Database database = TRY(sql::Database::open_disposable(path, kTextVersion, kTextSchema));
  TRY(read_catalog(database, catalog));
  TRY(database.script("PRAGMA secure_delete = ON"));
  return database;
}

void describe(Entry& entry, std::string_view text) {
  const std::string plain = normalize(text);
  entry.text = hash_of(text);
  entry.traits = traits_of(plain);
  if (const auto periods = find_dates(plain, entry.day()).periods; !periods.empty()) {
    const Period named = periods.front().around(entry.day());
    entry.named_first = static_cast<int32_t>(named.first.time_since_epoch().count());
    entry.named_days = static_cast<uint16_t>(std::min<int>(named.days(), UINT16_MAX));
  }
}

/// The SQL function `report(terms)`, which adds the current match to the harvest and is true once that is full.
void report(const Fts5ExtensionApi* api, Fts5Context* match, sqlite3_context* result, int, sqlite3_value**) {
  Posting posting{.id = api->xRowid(match)};
  Fts5PhraseIter places{};
  int column = -1;
  int offset = 0;
  api->xPhraseFirst(match, 0, &places, &column, &offset);
  posting.leads = offset == 0;
  int count = 0;
  for (; column >= 0; api->xPhraseNext(match, &places, &column, &offset)) ++count;
  posting.count = std::min(count, INT16_MAX);
  auto& [found, most] = *static_cast<std::pair<std::vector<Posting>, size_t>*>(api->xUserData(match));
  found.push_back(posting);
  sqlite3_result_int(result, found.size() == most ? 1 : 0);
}

}  // namespace

Result<std::unique_ptr<TextStore>> TextStore::open(const Path& path, Catalog& catalog) {
  // Damage that the first reading meets has the file made anew for the second.
  sql::Database writer =
      TRY(open_and_read(path, catalog).or_else([&](const Error&) { return open_and_read(path, catalog); }));
  sql::Database reader = TRY(sql::Database::open(path, sql::Durability::rebuildable));
  std::unique_ptr<TextStore> store(new TextStore(std::move(writer), std::move(reader)));
  fts5_api* api = fts5_of(store->reader_.handle());
  api->xCreateFunction(api, "report", &store->harvest_, report, nullptr);
  return store;
}

Result<std::vector<std::vector<Entry>>> TextStore::apply(std::span<const Key> removed,
                                                         std::span<const Document> added) {
  const std::scoped_lock lock(writing_);
  std::vector<std::vector<Entry>> entries;
  const auto work = [&]() -> Result<> {
    for (const Key key : removed) {
      for (const PassageId id : TRY(writer_.all("DELETE FROM passages WHERE key = ? RETURNING id", {key},
                                                [](const sql::Row& row) { return row.integer(0); }))) {
        TRY(writer_.run("DELETE FROM texts WHERE id = ?", {id}));
        TRY(writer_.run("DELETE FROM terms WHERE rowid = ?", {id}));
      }
    }
    for (const Document& document : added) entries.push_back(TRY(insert(document)));
    return {};
  };
  TRY(writer_.transact(work));
  return entries;
}

Result<std::vector<Entry>> TextStore::insert(const Document& document) {
  const Record& record = document.record;
  const Shelf shelf = shelf_of(document);
  // Every passage is found by the labels, so their size is bounded.
  const std::string labels(truncate(join(record.aliases, "\n") + '\n' + join(record.tags, "\n"), 4'000));
  std::vector<Entry> entries;
  for (const Passage& passage : split_passages(record)) {
    const std::vector<std::string> terms = index_terms(passage.text + '\n' + labels);
    Entry& entry = entries.emplace_back(entry_of(document));
    describe(entry, passage.text);
    entry.length = static_cast<uint16_t>(std::min<size_t>(terms.size(), UINT16_MAX));
    TRY(writer_.run(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {entry.identity.key, entry.identity.stamp, entry.starts, entry.ends, entry.source, entry.text,
         record.importance, entry.length, std::to_underlying(entry.status), entry.traits, shelf.user_id, shelf.scope,
         shelf.domain, shelf.audience, std::to_underlying(shelf.privacy), entry.named_first, entry.named_days}));
    entry.id = writer_.last_rowid();
    TRY(writer_.run("INSERT INTO texts VALUES (?, ?, ?, ?, ?)",
                    {entry.id, passage.begin, passage.end, passage.text, labels}));
    TRY(writer_.run("INSERT INTO terms(rowid, words) VALUES (?, ?)", {entry.id, join(terms, " ")}));
  }
  return entries;
}

Result<std::vector<Posting>> TextStore::postings(const std::string& term, PassageId first, PassageId last,
                                                 size_t most) {
  const std::scoped_lock lock(reading_);
  harvest_ = {{}, most};
  TRY(reader_.run("SELECT 1 FROM terms WHERE terms MATCH ? AND rowid BETWEEN ? AND ? AND report(terms) LIMIT 1",
                  {fmt("\"{}\"", term), first, last}));
  return std::move(harvest_.first);
}

Result<std::optional<Passage>> TextStore::passage(PassageId id) {
  const std::scoped_lock lock(reading_);
  const auto read = [](const sql::Row& row) {
    return Passage{static_cast<size_t>(row.integer(0)), static_cast<size_t>(row.integer(1)), row.text(2)};
  };
  return reader_.one("SELECT first_byte, end_byte, text FROM texts WHERE id = ?", {id}, read);
}

Result<std::vector<std::string>> TextStore::terms(PassageId id) {
  const auto read = [&] {
    const std::scoped_lock lock(reading_);
    return reader_.one("SELECT text || char(10) || labels FROM texts WHERE id = ?", {id},
                       [](const sql::Row& row) { return row.text(0); });
  };
  return index_terms(TRY(read()).value_or(""));
}

int TextStore::version() { return kTextVersion; }

Result<> TextStore::erase_removed() {
  const std::scoped_lock lock(writing_);
  TRY(writer_.script("INSERT INTO terms(terms) VALUES ('optimize')"));
  return sql::empty_log(writer_);
}

}  // namespace memoor::search
