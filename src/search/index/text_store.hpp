#pragma once

#include <bitset>
#include <unordered_map>

#include "search/fitted/models.hpp"
#include "search/index/passage_table.hpp"
#include "search/index/passages.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::search {

/// Raise it when the tables, the analyzer or the cutting of passages change. A new fit needs no new version.
inline constexpr int kTextVersion = 7;

/// A passage that contains a term.
struct Posting {
  PassageId id : 48 = 0;
  /// The term frequency.
  uint16_t count : 15 = 0;
  bool is_first_term : 1 = false;
};

/// A link as it is stored. The older end is a text and not a passage, so the link outlasts a change to that record's
/// other fields.
struct LinkToText {
  PassageId found_in = 0;
  Hash older = 0;
  float probability = 0;
};

/// What was worked out for one passage in the background.
struct Annotation {
  PassageId id = 0;
  Reading reading;
  std::vector<LinkToText> links;
};

struct PassageLink {
  PassageId older = 0, newer = 0;
  float probability = 0;
};

Reading read_passage(const Models& models, std::span<const std::string> terms, std::span<const float> vector);

/// The passages on disk, with their full-text index and their links. Any thread may call it, and reading does not wait
/// for writing.
class TextStore {
 public:
  /// Fills `table` with the stored passages. An unreadable database is replaced by an empty one.
  static Result<std::unique_ptr<TextStore>> open(const Path& path, const Models& models, PassageTable& table);

  /// Removes, then adds, all or nothing. Gives the passages of each added document, with `partition` not yet set.
  Result<std::vector<std::vector<PassageInfo>>> apply(std::span<const Key> removed, std::span<const Document> added);

  /// Visits a term's postings in batches, until `visit` returns false or the passage `last` is reached. `last` must
  /// already be stored. The postings are cached, so they may include removed passages.
  Result<> each_posting(const std::string& term, PassageId last,
                        const std::function<bool(std::span<const Posting>)>& visit);

  /// Reads a term's first batch of postings into the cache.
  Result<> prefetch(const std::string& term, PassageId last);

  /// Nothing if the passage has just been removed.
  Result<std::optional<Passage>> passage(PassageId id);

  /// A passage's index terms, in order. Empty if the passage has just been removed.
  Result<std::vector<std::string>> terms(PassageId id);

  /// Nothing if there is no such document.
  Result<std::optional<PassageId>> first_passage_of(Key key);

  /// Replaces the readings and the links of these passages, unless they have just been removed.
  Result<> annotate(std::span<const Annotation> annotations);
  /// The links from one document's passages, or from all, that have at least this probability. The likeliest are first.
  Result<std::vector<PassageLink>> links(std::optional<Key> older, float min_probability);

  /// False for most texts that have no link from them. It is much quicker than `links`.
  bool may_have_links(Hash older_text);

  /// Rewrites the files so that they hold nothing of removed passages.
  Result<> erase_removed();

 private:
  struct PostingList {
    std::vector<Posting> postings;
    /// The list is complete up to this id. Ids only rise, so that part never has to be read again.
    PassageId read_to = 0;
  };

  TextStore(const Models& models, sql::Database writer, sql::Database reader)
      : models_(models), writer_(std::move(writer)), reader_(std::move(reader)) {}

  Result<std::vector<PassageInfo>> insert(const Document& document) REQUIRES(writer_mutex_);
  /// The passages from `first` to `last` that contain a term, by rising id, and no more than `limit`.
  Result<std::vector<Posting>> postings(const std::string& term, PassageId first, PassageId last, size_t limit);
  void mark_linked(Hash older_text);
  PostingList& list_of(const std::string& term) REQUIRES(cache_mutex_);

  const Models& models_;
  Mutex writer_mutex_;
  sql::Database writer_ GUARDED_BY(writer_mutex_);
  Mutex reader_mutex_;
  sql::Database reader_ GUARDED_BY(reader_mutex_);
  /// The postings that the current query has found, and its limit.
  std::pair<std::vector<Posting>, size_t> collected_ GUARDED_BY(reader_mutex_);

  Mutex linked_mutex_;
  /// A Bloom filter of the texts that links start at, with one bit for each.
  std::bitset<size_t{1} << 20> linked_ GUARDED_BY(linked_mutex_);

  Mutex cache_mutex_;
  /// The postings of recent query terms. Common terms are the slowest to read, and are also the terms that questions
  /// repeat. When `recent_` is full, it replaces `older_`. A list that is used moves back to `recent_`.
  std::unordered_map<std::string, PostingList> recent_ GUARDED_BY(cache_mutex_), older_ GUARDED_BY(cache_mutex_);
  size_t recent_bytes_ GUARDED_BY(cache_mutex_) = 0;
};

}  // namespace memoor::search
