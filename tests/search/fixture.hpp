#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "helpers/testing.hpp"
#include "search/engine.hpp"

namespace memoor::search {

inline Instant at(std::string_view time) { return parse_timestamp(time).value().instant; }

/// An engine in a folder of its own. Documents get the keys 1, 2, 3 and so on. It uses the database that
/// `MEMOOR_TEST_POSTGRES` names, if any: tests/e2e/postgres.test.js runs this suite so.
class Index {
 public:
  explicit Index(std::unique_ptr<embedding::Embedder> embedder = nullptr) { reopen(std::move(embedder)); }

  void close() { engine.reset(); }
  void reopen(std::unique_ptr<embedding::Embedder> embedder = nullptr) {
    close();
    const postgres::Options options{.url = get_env("MEMOOR_TEST_POSTGRES").value_or(""),
                                    .schema_file = folder / "postgres-schema"};
    engine = must(Engine::open(folder.path(), options, std::move(embedder)));
  }

  Key add(Document document) {
    document.identity = {++last_key_, 7};
    must(engine->apply({}, {&document, 1}));
    return last_key_;
  }
  Key add(Record record, std::string_view starts = "2030-01-01") {
    if (record.source.empty()) record.source = "note-" + std::to_string(last_key_);
    return add(Document{.record = std::move(record), .starts = at(starts)});
  }
  Key add(const char* content, std::string_view starts = "2030-01-01") {
    return add(Record{.content = content}, starts);
  }
  void remove(Key key) { must(engine->apply({&key, 1}, {})); }

  Query query(std::string text) const { return {.text = std::move(text), .filter = filter}; }
  Results search(const Query& asked) const {
    Results found = must(engine->search(asked));
    EXPECT_NE(found.health.detail.find("PostgreSQL failed"), 0) << found.health.detail;
    return found;
  }
  Results search(std::string text) const { return search(query(std::move(text))); }
  std::vector<Key> keys(const Query& asked) const {
    std::vector<Key> found;
    for (const Hit& hit : search(asked).hits) found.push_back(hit.key);
    return found;
  }
  std::vector<Key> keys(std::string text) const { return keys(query(std::move(text))); }
  /// 0 if nothing is found.
  Key first(std::string text) const {
    const auto found = keys(std::move(text));
    return found.empty() ? 0 : found.front();
  }

  Health health() const {
    return engine->health([](auto...) { return true; });
  }
  /// Whether the index comes to be in that state.
  bool becomes(IndexState state) const {
    return eventually([&] { return health().state == state; });
  }
  static bool eventually(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 12'000 && !holds(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return holds();
  }

  TempFolder folder;
  std::unique_ptr<Engine> engine;
  Filter filter{.now = at("2031-03-12T12:00:00Z")};

 private:
  Key last_key_ = 0;
};

}  // namespace memoor::search
