#pragma once

#include <set>

#include "access/client.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::access {

/// How a client came to be given memories. `receipt` is the reply to a write, which quotes the records that it bears
/// on.
enum class ReadKind : uint8_t { chat, agent, search, fetch, list, profile, pack, exported, receipt };
inline constexpr std::array<std::string_view, 9> kReadKindNames = {"chat",    "agent", "search", "fetch",  "list",
                                                                   "profile", "pack",  "export", "receipt"};
constexpr const auto& names_of(ReadKind) { return kReadKindNames; }

/// The ids of the records whose text, or a part of it, was in one reply.
struct GivenIds {
  std::vector<std::string> found;
  /// Those that came as part of the profile.
  std::vector<std::string> profile;

  /// An id that is there already is left where it is.
  void add(const std::string& id, bool is_of_profile = false);
};

/// One reply that held memories. It has no text of a record, a question or a chat.
struct ReadEntry {
  /// Its place in the log.
  int64_t number = 0;
  Instant time;
  std::string client;
  ReadKind kind = ReadKind::fetch;
  /// The scope that the client worked in. May be empty.
  std::string scope;
  GivenIds given;
};

/// How often one client was given one record.
struct ReadCount {
  std::string client;
  size_t times = 0;
  std::optional<Instant> last;
};

/// Which client was given which memories on this machine, and when. Any thread may call it.
class ReadLog {
 public:
  /// An entry is kept for `retention`, or with none for ever.
  static Result<std::unique_ptr<ReadLog>> open(const Path& file, std::optional<std::chrono::seconds> retention);

  /// Does nothing if no record was given. A failure is only logged, because the client must still get its reply.
  void add(const Client& client, ReadKind kind, const GivenIds& given, std::string_view scope = {});

  struct Search {
    std::optional<std::string> client, record;
    /// Only entries with a lower number.
    int64_t before = INT64_MAX;
    size_t limit = 0;
  };
  /// Newest first.
  Result<std::vector<ReadEntry>> find(const Search& search);
  /// The client that had it last comes first.
  Result<std::vector<ReadCount>> readers_of(const std::string& record);

  std::optional<std::chrono::seconds> retention() const { return retention_; }
  /// Deletes the entries that are past their time, or beyond the most that one client may have.
  Result<> forget_old();

  /// For a purge: every id in the log, and a way to leave no trace of some.
  Result<std::vector<std::string>> records();
  Result<> erase(const std::set<std::string>& records);

 private:
  Instant oldest_kept() const;

  std::optional<std::chrono::seconds> retention_;
  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
};

}  // namespace memoor::access
