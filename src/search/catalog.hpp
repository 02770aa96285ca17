#pragma once

// What filtering and ranking need to know of every passage, small enough to keep in memory.

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "search/query.hpp"
#include "text/dates.hpp"

namespace memoor::search {

/// Whose a document is and where it is filed. Many documents share one.
struct Shelf {
  std::string user_id;
  std::string scope;
  std::string domain;
  std::string audience;
  Privacy privacy = Privacy::internal;

  auto operator<=>(const Shelf&) const = default;
};
Shelf shelf_of(const Document& document);

/// Rises with each passage added, and is never used again.
using PassageId = int64_t;

/// Stands for a text or a name.
using Hash = int64_t;
Hash hash_of(std::string_view text);

inline constexpr Hash kNoSource = 0;
inline constexpr uint32_t kNoVector = std::numeric_limits<uint32_t>::max();

// In the points of `Fusion`.
inline constexpr float kImportanceRange = 2;
inline constexpr float kLowering = 1;

/// One passage, with the facts of its document.
struct Entry {
  Identity identity;
  Instant starts;
  /// When it was replaced or archived or it expires, whichever is first.
  Instant ends = Instant::max();
  Hash source = kNoSource;
  Hash text = 0;
  PassageId id = 0;
  uint32_t shelf = 0;
  /// Its place in the vector table.
  uint32_t vector = kNoVector;
  float importance = 0;
  /// The first time that its text names: the day since 1970 and how many days, or 0 days if it names none.
  int32_t named_first = 0;
  uint16_t named_days = 0;
  /// In terms.
  uint16_t length = 0;
  Status status = Status::current;
  /// See `Trait`.
  uint8_t traits = 0;
  /// Whether the model has given it a vector. A remote passage's is not in the table.
  bool is_embedded = false;

  /// The points that it gets whatever is asked.
  float standing() const {
    const bool doubtful = status == Status::proposed || status == Status::unverified;
    return kImportanceRange * (importance - 0.5F) - (doubtful ? kLowering : 0);
  }
  Day day() const { return std::chrono::floor<std::chrono::days>(starts); }
  Period named() const {
    const Day first{std::chrono::days(named_first)};
    return {first, first + std::chrono::days(named_days - 1)};
  }
};

/// The part of an entry that comes from its document.
Entry entry_of(const Document& document);

/// A passage's place in `Catalog::entries`, until the catalog next changes.
using Position = uint32_t;

/// Not for use by several threads while one changes it.
class Catalog {
 public:
  /// By rising id. A document's passages are next to each other.
  std::span<const Entry> entries() const { return entries_; }
  std::span<const Shelf> shelves() const { return shelves_; }
  std::optional<Position> find(PassageId id) const;

  /// For each shelf, 1 if the filter lets it through.
  std::vector<uint8_t> open_shelves(const Filter& filter) const;
  /// The passages that a filter lets through, ordered by source and then by time, so that neighbours are adjacent.
  std::vector<Position> admitted(const Filter& filter) const;

  /// The number that stands for a shelf in entries.
  uint32_t number(const Shelf& shelf);
  /// Their ids must rise, and be above all others.
  void add(std::vector<Entry> added);
  /// Removes the passages of documents, given their sorted keys, and gives the vectors that they held.
  std::vector<uint32_t> remove(std::span<const Key> keys);
  void set_vector(Position position, uint32_t vector) {
    entries_[position].vector = vector;
    entries_[position].is_embedded = vector != kNoVector;
  }
  void set_embedded(Position position) { entries_[position].is_embedded = true; }

 private:
  std::vector<Entry> entries_;
  std::vector<Position> reading_order_;
  std::vector<Shelf> shelves_;
  std::map<Shelf, uint32_t> shelf_numbers_;
};

}  // namespace memoor::search
