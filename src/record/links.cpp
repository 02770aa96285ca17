#include "record/links.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "record/field_table.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor {
namespace {

/// Per record. This bounds the work that a page full of links can cause.
constexpr size_t kMaxLinks = 500;

struct WikiLink {
  /// Views into the text. `whole` has the brackets.
  std::string_view whole, name, shown;
};

/// The parts of a text that are not fenced code.
std::vector<std::string_view> prose_parts(std::string_view text) {
  const auto lines = split_at_line_ends(text);
  std::vector<std::string_view> parts;
  size_t next = 0;
  // The lenient reader finds the code that is left, in block quotes and deep lists.
  for (const LineRange& block : find_code_blocks(lines)) {
    parts.append_range(split_around_code(text_of(LineRange{next, block.first}.of(lines))));
    next = block.last;
  }
  parts.append_range(split_around_code(text_of(Lines(lines).subspan(next))));
  return parts;
}

void each_wiki_link(std::string_view text, const std::function<void(const WikiLink&)>& visit) {
  if (!text.contains("[[")) return;
  // Inline code and embeds are matched only to skip them.
  static const RE2 token(R"(`[^`\n]*`|!\[\[|(\[\[[^\[\]\n]+\]\]))");
  static const RE2 attachment(R"((?i)\.(?:png|jpe?g|gif|svg|webp|pdf|canvas|base|mp3|m4a|wav|mp4|mov|webm)$)");
  for (std::string_view prose : prose_parts(text)) {
    for (std::string_view whole; RE2::FindAndConsume(&prose, token, &whole);) {
      if (whole.empty()) continue;
      const std::string_view inside = whole.substr(2, whole.size() - 4);
      // In a table, the bar is written `\|`.
      const std::string_view name = trim(inside.substr(0, inside.find_first_of("#|\\")));
      if (!name.empty() && !RE2::PartialMatch(name, attachment))
        visit({whole, name, inside.substr(inside.find('|') + 1)});
    }
  }
}

}  // namespace

std::vector<Link> links_of(const Record& record) {
  std::vector<Link> links;
  const auto add = [&](Relation relation, std::string_view name) {
    if (name.empty() || name == record.id || links.size() == kMaxLinks) return;
    Link link{relation, std::string(name)};
    if (!std::ranges::contains(links, link)) links.push_back(std::move(link));
  };
  for (const std::string& id : record.depends_on) add(Relation::depends_on, id);
  // When no source was given, `source` holds the client's name, which is not a link.
  if (record.source != record.client) add(Relation::source, record.source);
  add(Relation::supersedes, record.supersedes);
  add(Relation::superseded_by, record.superseded_by);
  each_wiki_link(record.content, [&](const WikiLink& link) { add(Relation::link, link.name); });
  return links;
}

std::vector<std::string_view> pages_linked_in(std::string_view block) {
  static const RE2 link(R"(\[\[([^\[\]\n#|\\]+)|\](?:\(|: )<?([^()<>\n]+?\.md)\b)");
  std::vector<std::string_view> pages;
  if (!block.contains(']')) return pages;
  for (std::string_view wiki, path; RE2::FindAndConsume(&block, link, &wiki, &path);) {
    pages.push_back(trim(wiki.empty() ? path : wiki));
  }
  return pages;
}

Result<> rename_links(Record& record, const std::function<Result<std::string>(const std::string&)>& rename) {
  static const auto links = record_members<TextMember>(field_flag::kLink);
  static const auto link_lists = record_members<ListMember>(field_flag::kLink);
  for (const auto link : links) {
    if (!(record.*link).empty()) record.*link = TRY(rename(record.*link));
  }
  if (!record.source.empty() && record.source != record.client) record.source = TRY(rename(record.source));
  for (const auto list : link_lists) {
    for (std::string& id : record.*list) id = TRY(rename(id));
    std::erase(record.*list, "");
  }
  return {};
}

std::string without_wiki_links(std::string_view text, std::span<const std::string> names) {
  std::string plain;
  auto copied = text.begin();
  each_wiki_link(text, [&](const WikiLink& link) {
    if (!std::ranges::contains(names, link.name)) return;
    plain.append(copied, link.whole.begin()).append(link.shown);
    copied = link.whole.end();
  });
  return plain.append(copied, text.end());
}

std::string link_name(std::string_view name) {
  std::string folded = fold(name);
  if (folded.ends_with(".md")) folded.resize(folded.size() - 3);
  return folded;
}

std::string_view last_segment(std::string_view name) { return name.substr(name.rfind('/') + 1); }

}  // namespace memoor
