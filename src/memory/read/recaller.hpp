#pragma once

#include <functional>

#include "access/client.hpp"
#include "memory/newer_records.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

struct RecallRequest {
  std::string query;
  /// Empty leaves each to the caller's token.
  std::string scope, user_id;
  std::vector<std::string> domains;
  /// A lower ceiling than the caller's own.
  std::optional<Privacy> privacy;
  std::optional<double> min_score;
  size_t limit = 10;
  /// For the text of all memories together.
  size_t max_tokens = SIZE_MAX;
  /// Gives what held at this time.
  std::optional<Instant> as_of;
  bool include_history = false;
  bool cross_scope = false;
  bool explain = false;
  /// Also gives what each hit depends on. See `add_reasons`.
  bool reasons = false;
  /// For a turn of a chat. See `search::Query`.
  std::string context;
  bool is_unasked = false, is_hurried = false;
};

/// Fails if the text to search for is empty or too long.
Result<> check_query(std::string_view query);

/// Answers questions: decides what the caller may search, and checks each hit against its file. Any thread may call it.
class Recaller {
 public:
  /// Is told of each recall's hits.
  using Observer = std::function<void(const access::Client& caller, const Recall& recall)>;

  /// `min_score` is the cut-off for requests that name none. Unset leaves it to the engine.
  Recaller(VaultReader& reader, search::Engine& engine, std::optional<double> min_score, Observer observer = {})
      : reader_(reader), engine_(engine), min_score_(min_score), observer_(std::move(observer)) {}

  Result<Recall> recall(const access::Client& caller, const RecallRequest& request) const;

  /// The records that likely outdate this one, each with its `newer_than` set. None if the caller may not see it.
  Result<std::vector<Memory>> newer_than(const access::Client& caller, const std::string& id) const;
  Result<std::vector<NewerRecord>> newer_than(vault::View& view, const access::Client& caller,
                                              const vault::StoredRecord& older) const {
    return newer_records(view, engine_, caller, older);
  }

 private:
  VaultReader& reader_;
  search::Engine& engine_;
  std::optional<double> min_score_;
  Observer observer_;
};

}  // namespace memoor
