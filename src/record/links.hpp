#pragma once

// How one record names another.

#include <functional>
#include <span>

#include "record/record.hpp"

namespace memoor {

/// `link` is a `[[wiki link]]` in the text. The others are fields.
enum class Relation : uint8_t { depends_on, source, link, supersedes, superseded_by };
inline constexpr std::array<std::string_view, 5> kRelationNames = {"depends_on", "source", "link", "supersedes",
                                                                   "superseded_by"};
constexpr const auto& names_of(Relation) { return kRelationNames; }

/// Whether a record holds only as long as what it names in this way does.
constexpr bool is_reason(Relation relation) { return relation <= Relation::source; }

struct Link {
  Relation relation = Relation::depends_on;
  /// An id. For a wiki link, what stands before any `#` or `|`.
  std::string name;

  bool operator==(const Link&) const = default;
};

/// Each once. Wiki links in code, embeds and links to attachments do not count. A `source` may be mere words.
std::vector<Link> links_of(const Record& record);

/// Puts what `rename` gives in the place of each id that a field holds. An empty name removes the link.
Result<> rename_links(Record& record, const std::function<Result<std::string>(const std::string&)>& rename);

/// The text with its wiki links to these names turned into the words that they show.
std::string unlinked(std::string_view text, std::span<const std::string> names);

/// One spelling for a name in a wiki link and for the path of a page: folded, and without `.md`.
std::string link_name(std::string_view name);

/// The part of a name after its last `/`.
std::string_view last_segment(std::string_view name);

}  // namespace memoor
