#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "search/query.hpp"
#include "text/dates.hpp"

namespace memoor::search {

/// The fields of a document that filters test, apart from time. Many documents share one partition.
struct Partition {
  std::string user_id;
  std::string scope;
  std::string domain;
  std::string audience;
  Privacy privacy = Privacy::internal;

  auto operator<=>(const Partition&) const = default;
};
Partition partition_of(const Document& document);

/// Rises with each passage added, and is never reused.
using PassageId = int64_t;

/// The first 64 bits of a text's SHA-256.
using Hash = int64_t;
Hash hash_of(std::string_view text);

inline constexpr Hash kNoSource = 0;
inline constexpr uint32_t kNoVector = UINT32_MAX;

/// Bits of `PassageInfo::traits`. `analyze_text` in text_store.cpp sets them. Raise `kTextVersion` for a new one.
enum Trait : uint8_t {
  contains_question = 1,
  ends_in_question = 2,
  /// It starts like `Ana: …`. A list of `Label: value` does too, so see `is_turn` in conversations.hpp.
  starts_with_speaker = 4,
  /// It is its document's only passage.
  whole_document = 8,
  mostly_chinese = 16,
  /// It is from a note with properties, which describes a thing such as a film, and reads much like the next one.
  has_properties = 32,
};

/// What a passage's roles and links were worked out from, the least first.
enum class Evidence : uint8_t { none, words, any_vector, fitted_vector };

/// What the classifiers read from a passage. They first go by its words, and again when it has a vector.
struct Reading {
  Roles roles;
  /// The probability, out of 255, that it announces a change.
  uint8_t change = 0;
  /// `none` until its links are made.
  Evidence evidence = Evidence::none;

  float announces_change() const { return static_cast<float>(change) / UINT8_MAX; }
};

/// What filtering and ranking know about a passage and its document. It is small enough to keep all in memory.
struct PassageInfo {
  Identity identity;
  Instant starts;
  /// When the document was replaced or archived, or expires, whichever is first.
  Instant ends = Instant::max();
  Hash source = kNoSource;
  Hash text_hash = 0;
  PassageId id = 0;
  /// An index into `PassageTable::partitions`.
  uint32_t partition = 0;
  /// The vector's slot in the `VectorTable`.
  uint32_t slot = kNoVector;
  float importance = 0;
  /// The user's day of `starts`, since 1970. `PassageTable::add` sets it, so that ranking never looks up a zone.
  int32_t start_day = 0;
  /// The first period that the text mentions: its first day since 1970, and its length, which is 0 if there is none.
  int32_t mention_first_day = 0;
  uint16_t mention_days = 0;
  /// In terms.
  uint16_t length = 0;
  /// A hash of the name that the passage starts with, if it has the trait.
  uint16_t speaker = 0;
  Reading reading;
  Status status = Status::current;
  uint8_t traits = 0;
  /// Whether the passage has a vector. If that vector is searched in PostgreSQL, there is no slot.
  bool is_embedded = false;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  /// Of two that start together, the one that was indexed first is older.
  bool is_older_than(const PassageInfo& other) const {
    return std::pair(starts, identity.key) < std::pair(other.starts, other.identity.key);
  }
  Day day() const { return Day(std::chrono::days(start_day)); }
  Period mention() const {
    const Day first{std::chrono::days(mention_first_day)};
    return {first, first + std::chrono::days(mention_days - 1)};
  }
};

/// Sets only the fields that come from the document.
PassageInfo passage_info_of(const Document& document);

/// An index into `PassageTable::all`. Valid until the table changes.
using Position = uint32_t;

/// The `PassageInfo` of every passage. It has no lock of its own.
class PassageTable {
 public:
  /// By rising id. A document's passages are next to each other.
  std::span<const PassageInfo> all() const { return passages_; }
  const PassageInfo& operator[](Position position) const { return passages_[position]; }
  std::optional<Position> find(PassageId id) const;
  /// Partitions are only ever appended, so their numbers stay valid.
  std::span<const Partition> partitions() const { return partitions_; }
  Privacy privacy_of(const PassageInfo& passage) const { return partitions_[passage.partition].privacy; }

  /// For each partition, 1 if the filter admits it.
  std::vector<uint8_t> admitted_partitions(const Filter& filter) const;
  /// The passages that a filter admits, in reading order: by source, then by time. A conversation's turns are adjacent.
  std::vector<Position> admitted(const Filter& filter) const;

  /// Gives a partition's number, and adds the partition if it is new.
  uint32_t intern(const Partition& partition);
  /// The ids must rise, and be above all ids in the table.
  void add(std::vector<PassageInfo> added);
  /// Removes the passages of the documents with these sorted keys, and gives the slots of their vectors.
  std::vector<uint32_t> remove(std::span<const Key> keys);
  void set_slot(Position position, uint32_t slot) {
    passages_[position].slot = slot;
    passages_[position].is_embedded = slot != kNoVector;
  }
  void set_reading(Position position, const Reading& reading) { passages_[position].reading = reading; }
  void set_embedded(Position position) { passages_[position].is_embedded = true; }

 private:
  std::vector<PassageInfo> passages_;
  std::vector<Position> reading_order_;
  std::vector<Partition> partitions_;
  std::map<Partition, uint32_t> partition_numbers_;
};

}  // namespace memoor::search
