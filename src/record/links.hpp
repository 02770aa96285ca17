#pragma once

// Links from one record to another.

#include <functional>
#include <span>

#include "record/record.hpp"

namespace memoor {

/// `link` is a `[[wiki link]]` in the text. The others are fields.
enum class Relation : uint8_t { depends_on, source, link, supersedes, superseded_by };
inline constexpr std::array<std::string_view, 5> kRelationNames = {"depends_on", "source", "link", "supersedes",
                                                                   "superseded_by"};
constexpr const auto& names_of(Relation) { return kRelationNames; }

/// Whether a record with such a link is true only as long as the linked record is.
constexpr bool is_dependency(Relation relation) { return relation <= Relation::source; }

struct Link {
  Relation relation = Relation::depends_on;
  /// An id. For a wiki link, the text before any `#` or `|`.
  std::string name;

  bool operator==(const Link&) const = default;
};

/// Without duplicates. Wiki links in code, embeds and links to attachments do not count. A `source` may be free text.
std::vector<Link> links_of(const Record& record);

/// The pages that a record's header or text may lead to in an editor: by a wiki link, an embed or a Markdown link.
std::vector<std::string_view> pages_linked_in(std::string_view block);

/// Replaces each id in the record's link fields with the result of `rename`. An empty result removes the link.
Result<> rename_links(Record& record, const std::function<Result<std::string>(const std::string&)>& rename);

/// Replaces each wiki link to one of `names` with its display text.
std::string without_wiki_links(std::string_view text, std::span<const std::string> names);

/// One spelling for a name in a wiki link and for the path of a page: folded, and without `.md`.
std::string link_name(std::string_view name);

/// The part of a name after its last `/`.
std::string_view last_segment(std::string_view name);

}  // namespace memoor
