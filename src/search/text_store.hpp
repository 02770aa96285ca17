#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "search/catalog.hpp"
#include "search/passages.hpp"
#include "sqlite/database.hpp"

namespace memoor::search {

/// A passage that holds a term.
struct Posting {
  PassageId id : 48 = 0;
  /// How often, and whether it opens with it.
  uint16_t count : 15 = 0;
  bool leads : 1 = false;
};

/// The passages on disk, with their full-text index. Any thread may call it, and reading does not wait for writing.
class TextStore {
 public:
  /// Fills the empty catalog with what is stored. A database that cannot be read is made anew.
  static Result<std::unique_ptr<TextStore>> open(const Path& path, Catalog& catalog);

  /// Removes, then adds, all or nothing. Gives the entries of each added document, which lack their shelf's number.
  Result<std::vector<std::vector<Entry>>> apply(std::span<const Key> removed, std::span<const Document> added);

  /// The passages from `first` to `last` that hold a term, by rising id, and no more than `most`.
  Result<std::vector<Posting>> postings(const std::string& term, PassageId first, PassageId last, size_t most);

  /// Nothing if it has just been removed.
  Result<std::optional<Passage>> passage(PassageId id);

  /// What it is found by, in order. None if it has just been removed.
  Result<std::vector<std::string>> terms(PassageId id);
  /// Rises when the same text would get other terms.
  static int version();

  /// Rewrites the files so that they hold nothing of removed passages.
  Result<> erase_removed();

 private:
  TextStore(sql::Database writer, sql::Database reader) : writer_(std::move(writer)), reader_(std::move(reader)) {}

  Result<std::vector<Entry>> insert(const Document& document);

  std::mutex writing_;
  sql::Database writer_;
  std::mutex reading_;
  sql::Database reader_;
  /// The postings that the current query has found, and how many it wants. Guarded by `reading_`.
  std::pair<std::vector<Posting>, size_t> harvest_;
};

}  // namespace memoor::search
