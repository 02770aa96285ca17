#include "record/links.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "support/text.hpp"

namespace memoor {
namespace {

/// Of one record. It bounds the work that a page of nothing but links can cause.
constexpr size_t kMaxLinks = 500;

struct WikiLink {
  /// Views into the text. `whole` has the brackets.
  std::string_view whole, name, shown;
};

void each_wiki_link(std::string_view text, const std::function<void(const WikiLink&)>& visit) {
  if (!text.contains("[[")) return;
  // Code and embeds are matched only to be stepped over.
  static const RE2 token(R"((?s:```.*?```)|(?s:~~~.*?~~~)|`[^`\n]*`|!\[\[|(\[\[[^\[\]\n]+\]\]))");
  static const RE2 attachment(R"((?i)\.(?:png|jpe?g|gif|svg|webp|pdf|canvas|base|mp3|m4a|wav|mp4|mov|webm)$)");
  for (std::string_view whole; RE2::FindAndConsume(&text, token, &whole);) {
    if (whole.empty()) continue;
    const std::string_view inside = whole.substr(2, whole.size() - 4);
    // In a table, the bar is written `\|`.
    const std::string_view name = trim(inside.substr(0, inside.find_first_of("#|\\")));
    if (name.empty() || RE2::PartialMatch(name, attachment)) continue;
    visit({whole, name, inside.substr(inside.find('|') + 1)});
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
  // A client's name stands in for a source that was not given.
  if (record.source != record.client) add(Relation::source, record.source);
  add(Relation::supersedes, record.supersedes);
  add(Relation::superseded_by, record.superseded_by);
  each_wiki_link(record.content, [&](const WikiLink& link) { add(Relation::link, link.name); });
  return links;
}

Result<> rename_links(Record& record, const std::function<Result<std::string>(const std::string&)>& rename) {
  for (std::string* id : {&record.supersedes, &record.superseded_by, &record.source}) {
    if (!id->empty() && (id != &record.source || *id != record.client)) *id = TRY(rename(*id));
  }
  for (auto* ids : {&record.depends_on, &record.distinct_from}) {
    for (std::string& id : *ids) id = TRY(rename(id));
    std::erase(*ids, "");
  }
  return {};
}

std::string unlinked(std::string_view text, std::span<const std::string> names) {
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
