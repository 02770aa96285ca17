#include "search/index/text_store.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "record/readable_text.hpp"
#include "search/index/analyzer.hpp"
#include "search/index/fts5.hpp"
#include "support/text.hpp"
#include "support/time_zone.hpp"

namespace memoor::search {
namespace {

// `passages` is read whole at every start, so the text is kept apart. The analyzer's terms reach FTS5 with spaces
// between them, and `tokenchars` keeps FTS5 from splitting a term at its punctuation.
constexpr const char* kTextSchema = R"(
  CREATE TABLE passages(id INTEGER PRIMARY KEY AUTOINCREMENT, key, stamp, starts, ends, source, text, importance,
                        length, status, traits, user_id, scope, domain, audience, privacy, named_first,
                        named_days, speaker, reading);
  CREATE INDEX passages_by_key ON passages(key);
  CREATE TABLE texts(id INTEGER PRIMARY KEY, first_byte, end_byte, text, labels);
  CREATE TABLE links(older_text, newer, probability, PRIMARY KEY (older_text, newer)) WITHOUT ROWID;
  CREATE INDEX links_by_newer ON links(newer);
  CREATE VIRTUAL TABLE terms USING fts5(words, content='', contentless_delete=1,
                                        tokenize="ascii tokenchars '+#._-/:@'"))";

sql::Blob blob_of(const Reading& reading) { return {{reinterpret_cast<const char*>(&reading), sizeof reading}}; }

Reading reading_in(std::string_view blob) {
  std::array<char, sizeof(Reading)> bytes{};
  blob.copy(bytes.data(), bytes.size());
  return std::bit_cast<Reading>(bytes);
}

Result<> read_table(sql::Database& database, PassageTable& table) {
  std::vector<PassageInfo> infos;
  // Spare capacity costs no memory until it is used, and avoids a copy at the first write.
  infos.reserve(2 * static_cast<size_t>(TRY(database.integer("SELECT count(*) FROM passages"))));
  TRY(database.each("SELECT * FROM passages ORDER BY id", {}, [&](const sql::Row& row) {
    const Partition partition{row.text(11), row.text(12), row.text(13), row.text(14),
                              static_cast<Privacy>(row.integer(15))};
    infos.push_back({.identity = {row.integer(1), row.integer(2)},
                     .starts = Instant(std::chrono::seconds(row.integer(3))),
                     .ends = Instant(std::chrono::seconds(row.integer(4))),
                     .source = row.integer(5),
                     .text_hash = row.integer(6),
                     .id = row.integer(0),
                     .partition = table.intern(partition),
                     .importance = static_cast<float>(row.real(7)),
                     .mention_first_day = static_cast<int32_t>(row.integer(16)),
                     .mention_days = static_cast<uint16_t>(row.integer(17)),
                     .length = static_cast<uint16_t>(row.integer(8)),
                     .speaker = static_cast<uint16_t>(row.integer(18)),
                     .reading = reading_in(row.view(19)),
                     .status = static_cast<Status>(row.integer(9)),
                     .traits = static_cast<uint8_t>(row.integer(10))});
  }));
  table.add(std::move(infos));
  return {};
}

Result<sql::Database> open_and_read(const Path& path, int version, PassageTable& table) {
  table = {};
  sql::Database database = TRY(sql::Database::open_disposable(path, version, kTextSchema));
  TRY(read_table(database, table));
  TRY(database.script("PRAGMA secure_delete = ON"));
  return database;
}

/// Sets the fields that come from a passage's text.
void analyze_text(PassageInfo& info, std::string_view text, Day said) {
  static const RE2 kSpeaker(R"(^([a-z]+|\p{Han}{2,3}):)");
  // In an address such as `/report?id=4`, the mark asks nothing.
  static const RE2 kQuestionMark(R"(\?(?:\W|$))");
  const std::string plain = normalize(text);
  info.text_hash = hash_of(text);
  if (std::string_view name; RE2::PartialMatch(plain, kSpeaker, &name)) {
    info.traits |= starts_with_speaker;
    info.speaker = static_cast<uint16_t>(hash_of(name));
  }
  if (RE2::PartialMatch(plain, kQuestionMark)) info.traits |= contains_question;
  if (trim(plain).ends_with('?')) info.traits |= ends_in_question;
  if (is_mostly_chinese(plain)) info.traits |= mostly_chinese;
  if (const auto periods = find_dates(plain, said, DatesOf::statement).periods; !periods.empty()) {
    const Period mention = periods.front().around(said);
    info.mention_first_day = static_cast<int32_t>(mention.first.time_since_epoch().count());
    info.mention_days = static_cast<uint16_t>(std::min<int>(mention.days(), UINT16_MAX));
  }
}

/// The SQL function `collect(terms)`. It adds the current match to `collected_`, and is true once the limit is reached.
void collect_posting(const Fts5ExtensionApi* api, Fts5Context* match, sqlite3_context* result, int, sqlite3_value**) {
  Posting posting{.id = api->xRowid(match)};
  Fts5PhraseIter offsets{};
  int column = -1;
  int offset = 0;
  api->xPhraseFirst(match, 0, &offsets, &column, &offset);
  posting.is_first_term = offset == 0;
  int count = 0;
  for (; column >= 0; api->xPhraseNext(match, &offsets, &column, &offset)) ++count;
  posting.count = std::min(count, INT16_MAX);
  auto& [found, limit] = *static_cast<std::pair<std::vector<Posting>, size_t>*>(api->xUserData(match));
  found.push_back(posting);
  sqlite3_result_int(result, found.size() == limit ? 1 : 0);
}

constexpr size_t kRecentBytes = 3'000'000;
constexpr size_t kBytesPerList = 128;
constexpr size_t kFirstBatch = 1'600;

}  // namespace

Reading read_passage(const Models& models, std::span<const std::string> terms, std::span<const float> vector) {
  return {models.roles(terms, vector),
          static_cast<uint8_t>(std::lround(UINT8_MAX * models.announces_change(terms, vector)))};
}

Result<std::unique_ptr<TextStore>> TextStore::open(const Path& path, const Models& models, PassageTable& table) {
  const int version = version_in_local_zone(kTextVersion + models.version());
  // If the first attempt finds the file damaged, the second attempt gets a new, empty file.
  sql::Database writer = TRY(
      open_and_read(path, version, table).or_else([&](const Error&) { return open_and_read(path, version, table); }));
  sql::Database reader = TRY(sql::Database::open(path, sql::Durability::rebuildable));
  std::unique_ptr<TextStore> store(new TextStore(models, std::move(writer), std::move(reader)));
  const Lock lock(store->reader_mutex_);
  fts5_api* api = fts5_of(store->reader_.handle());
  api->xCreateFunction(api, "collect", &store->collected_, collect_posting, nullptr);
  TRY(store->reader_.each("SELECT older_text FROM links", {},
                          [&](const sql::Row& row) { store->mark_linked(row.integer(0)); }));
  return store;
}

Result<std::vector<std::vector<PassageInfo>>> TextStore::apply(std::span<const Key> removed,
                                                               std::span<const Document> added) {
  const Lock lock(writer_mutex_);
  std::vector<std::vector<PassageInfo>> infos;
  const auto work = [&]() REQUIRES(writer_mutex_) -> Result<> {
    for (const Key key : removed) {
      for (const PassageId id :
           TRY(writer_.all("DELETE FROM passages WHERE key = ? RETURNING id", {key}, sql::first_integer))) {
        TRY(writer_.run("DELETE FROM texts WHERE id = ?", {id}));
        TRY(writer_.run("DELETE FROM links WHERE newer = ?", {id}));
        TRY(writer_.run("DELETE FROM terms WHERE rowid = ?", {id}));
      }
    }
    for (const Document& document : added) infos.push_back(TRY(insert(document)));
    return {};
  };
  TRY(writer_.transact(work));
  return infos;
}

Result<std::vector<PassageInfo>> TextStore::insert(const Document& document) {
  const Record& record = document.record;
  const Partition partition = partition_of(document);
  // The aliases and tags are indexed with every passage of the record, so their size is limited.
  const std::string labels(truncate(join(record.aliases, "\n") + '\n' + join(record.tags, "\n"), 4'000));
  const bool is_described = !properties_text(record).empty();
  std::vector<PassageInfo> infos;
  for (const Passage& passage : split_passages(record)) {
    const std::vector<std::string> terms = index_terms(passage.text + '\n' + labels);
    PassageInfo& info = infos.emplace_back(passage_info_of(document));
    analyze_text(info, passage.text, local_day(record.said_at().value_or(document.starts)));
    if (passage.end == 0) info.traits |= whole_document;
    if (is_described) info.traits |= has_properties;
    info.reading = read_passage(models_, terms, {});
    info.length = static_cast<uint16_t>(std::min<size_t>(terms.size(), UINT16_MAX));
    TRY(writer_.run("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    {info.identity.key, info.identity.stamp, info.starts, info.ends, info.source, info.text_hash,
                     record.importance, info.length, std::to_underlying(info.status), info.traits, partition.user_id,
                     partition.scope, partition.domain, partition.audience, std::to_underlying(partition.privacy),
                     info.mention_first_day, info.mention_days, info.speaker, blob_of(info.reading)}));
    info.id = writer_.last_rowid();
    TRY(writer_.run("INSERT INTO texts VALUES (?, ?, ?, ?, ?)",
                    {info.id, passage.begin, passage.end, passage.text, labels}));
    TRY(writer_.run("INSERT INTO terms(rowid, words) VALUES (?, ?)", {info.id, join(terms, " ")}));
  }
  return infos;
}

Result<std::vector<Posting>> TextStore::postings(const std::string& term, PassageId first, PassageId last,
                                                 size_t limit) {
  const Lock lock(reader_mutex_);
  collected_ = {{}, limit};
  TRY(reader_.run("SELECT 1 FROM terms WHERE terms MATCH ? AND rowid BETWEEN ? AND ? AND collect(terms) LIMIT 1",
                  {fmt("\"{}\"", term), first, last}));
  return std::move(collected_.first);
}

Result<std::optional<Passage>> TextStore::passage(PassageId id) {
  const Lock lock(reader_mutex_);
  return reader_.one("SELECT first_byte, end_byte, text FROM texts WHERE id = ?", {id}, [](const sql::Row& row) {
    return Passage{static_cast<size_t>(row.integer(0)), static_cast<size_t>(row.integer(1)), row.text(2)};
  });
}

Result<std::vector<std::string>> TextStore::terms(PassageId id) {
  Lock lock(reader_mutex_);
  const auto text =
      TRY(reader_.one("SELECT text || char(10) || labels FROM texts WHERE id = ?", {id}, sql::first_text));
  lock.unlock();
  return index_terms(text.value_or(""));
}

Result<std::optional<PassageId>> TextStore::first_passage_of(Key key) {
  const Lock lock(reader_mutex_);
  return reader_.one("SELECT id FROM passages WHERE key = ? ORDER BY id LIMIT 1", {key}, sql::first_integer);
}

Result<> TextStore::annotate(std::span<const Annotation> annotations) {
  const Lock lock(writer_mutex_);
  return writer_.transact([&]() REQUIRES(writer_mutex_) -> Result<> {
    for (const auto& [id, reading, found] : annotations) {
      TRY(writer_.run("UPDATE passages SET reading = ? WHERE id = ?", {blob_of(reading), id}));
      TRY(writer_.run("DELETE FROM links WHERE newer = ?", {id}));
      for (const LinkToText& link : found) {
        mark_linked(link.older);
        // Either record may have been purged meanwhile. Two that start together keep the direction that was found
        // first, since an edit puts the older one last.
        TRY(
            writer_.run("INSERT OR IGNORE INTO links SELECT ?1, id, ?2 FROM passages WHERE id = ?3 "
                        "AND EXISTS (SELECT 1 FROM passages WHERE id = ?4) "
                        "AND NOT EXISTS (SELECT 1 FROM links WHERE older_text = passages.text AND newer = ?4)",
                        {link.older, double{link.probability}, id, link.found_in}));
      }
    }
    return {};
  });
}

Result<std::vector<PassageLink>> TextStore::links(std::optional<Key> older, float min_probability) {
  const Lock lock(reader_mutex_);
  return reader_.all(
      "SELECT id, newer, probability FROM passages CROSS JOIN links ON older_text = text "
      "WHERE key BETWEEN ? AND ? AND probability >= ? ORDER BY probability DESC, newer",
      {older.value_or(INT64_MIN), older.value_or(INT64_MAX), double{min_probability}},
      [](const sql::Row& row) { return PassageLink{row.integer(0), row.integer(1), static_cast<float>(row.real(2))}; });
}

void TextStore::mark_linked(Hash older_text) {
  const Lock lock(linked_mutex_);
  linked_.set(static_cast<uint64_t>(older_text) % linked_.size());
}

bool TextStore::may_have_links(Hash older_text) {
  const Lock lock(linked_mutex_);
  return linked_.test(static_cast<uint64_t>(older_text) % linked_.size());
}

Result<> TextStore::erase_removed() {
  const Lock lock(writer_mutex_);
  TRY(writer_.script("DELETE FROM links WHERE older_text NOT IN (SELECT text FROM passages)"));
  TRY(writer_.script("INSERT INTO terms(terms) VALUES ('optimize')"));
  return sql::truncate_wal(writer_);
}

Result<> TextStore::each_posting(const std::string& term, PassageId last,
                                 const std::function<bool(std::span<const Posting>)>& visit) {
  const Lock lock(cache_mutex_);
  PostingList& list = list_of(term);
  for (size_t seen = 0; visit(std::span(list.postings).subspan(seen)) && list.read_to < last;) {
    seen = list.postings.size();
    const size_t limit = std::max(kFirstBatch, 8 * seen);
    const std::vector<Posting> more = TRY(postings(term, list.read_to + 1, last, limit));
    list.postings.reserve(seen + more.size());
    list.postings.append_range(more);
    list.read_to = more.size() == limit ? more.back().id : last;
    recent_bytes_ += more.size() * sizeof(Posting);
  }
  return {};
}

Result<> TextStore::prefetch(const std::string& term, PassageId last) {
  return each_posting(term, last, [is_first = true](std::span<const Posting> known) mutable {
    return std::exchange(is_first, false) && known.size() < kFirstBatch;
  });
}

TextStore::PostingList& TextStore::list_of(const std::string& term) {
  if (recent_bytes_ > kRecentBytes) {
    older_ = std::exchange(recent_, {});
    recent_bytes_ = 0;
  }
  const auto [list, is_new] = recent_.try_emplace(term);
  if (is_new) {
    if (auto old = older_.extract(term)) list->second = std::move(old.mapped());
    recent_bytes_ += kBytesPerList + list->second.postings.size() * sizeof(Posting);
  }
  return list->second;
}

}  // namespace memoor::search
