#include "memory/read/searcher.hpp"

#include <algorithm>
#include <ranges>

#include "memory/read/recaller.hpp"
#include "memory/readable_memory.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kRankedAtFirst = 1'000;
constexpr size_t kComparedBytes = 60;

Result<> require_owner(const access::Client& caller) {
  return require_role(caller, access::Role::owner, "search as the owner does");
}

/// Gives more than `count` hits if there are so many. A deeper ranking orders its hits a little differently, so it only
/// adds to the shallower ones. Every page is then cut from the same list.
Result<search::Results> rank_beyond(search::Engine& engine, search::Query query, size_t count) {
  search::Results all;
  std::set<search::Key> known;
  for (query.limit = kRankedAtFirst;; query.limit *= 2) {
    search::Results found = TRY(engine.search(query));
    // A reranker may have mixed the two kinds.
    std::ranges::stable_partition(found.hits, &search::Hit::is_sure);
    std::ranges::copy_if(found.hits, std::back_inserter(all.hits),
                         [&](const search::Hit& hit) { return known.insert(hit.key).second; });
    all.health = std::move(found.health);
    if (all.hits.size() > count || found.hits.size() < query.limit) return all;
  }
}

size_t code_points_in(std::string_view text) {
  size_t count = 0;
  for (size_t offset = 0; offset < text.size(); ++count) next_char(text, offset);
  return count;
}

/// The part of the content that a passage comes from. The index holds masked and readable text, so the passage may lie
/// elsewhere and have another length. Empty if none of its lines is in the content, as with a note's properties.
std::string_view origin_of(std::string_view passage, std::string_view content) {
  if (const size_t begin = content.find(passage); begin != content.npos) return content.substr(begin, passage.size());
  std::vector<std::string_view> lines = split(passage, '\n');
  std::ranges::stable_sort(lines, std::greater(), &std::string_view::size);
  for (const std::string_view line : lines) {
    const std::string_view start = truncate(line, std::min(line.find("[hidden secret"), kComparedBytes));
    const size_t begin = trim(start).empty() ? content.npos : content.find(start);
    if (begin != content.npos)
      return truncate(content.substr(begin), static_cast<size_t>(passage.end() - line.begin()));
  }
  return {};
}

/// Nothing if the hit's record has left its file.
Result<std::optional<SearchResult>> result_of(vault::View& view, const access::Client& caller, const search::Hit& hit) {
  const auto indexed = TRY(view.at(hit.key));
  const auto stored = TRY(if_visible(view, caller, indexed));
  if (!stored) return std::nullopt;
  SearchResult result{TRY(to_memory(view, caller, *stored)), hit.is_sure};
  Memory& memory = result.memory;
  memory.score = hit.score;
  memory.similarity = hit.similarity;
  memory.explain = {hit.coverage, hit.timeliness};
  const std::string& content = stored->record.content;
  if (content.empty()) memory = as_readable(std::move(memory));
  if (hit.passage_end == 0 || stored->version.block != indexed->version.block) return result;
  const std::string text = as_indexed(stored->record).content;
  const std::string_view found =
      std::string_view(text).substr(std::min(hit.passage_begin, text.size()), hit.passage_end - hit.passage_begin);
  const std::string_view passage =
      text == content ? std::string_view(content).substr(hit.passage_begin, found.size()) : origin_of(found, content);
  memory.record.content = passage.empty() ? found : passage;
  memory.truncated = true;
  if (passage.empty()) return result;
  const size_t start =
      code_points_in(std::string_view(content).substr(0, static_cast<size_t>(passage.data() - content.data())));
  result.passage = {start, start + code_points_in(passage)};
  return result;
}

}  // namespace

Result<search::Filter> Searcher::filter_for(const access::Client& caller, const ListRequest& list) const {
  const auto& [scope, user_id, domains, client] = list.filter;
  search::Filter filter{
      .user_id = user_id,
      .sessions = true,
      .ceiling = with_ceiling(caller, list.privacy).privacy,
      .now = reader_.now(),
      .history = list.subset == vault::Selection::Subset::all || (list.status && is_retired(*list.status)),
      .all_users = user_id.empty()};
  if (!scope.empty()) filter.scopes = std::set{scope};
  if (!domains.empty()) filter.domains.emplace(domains.begin(), domains.end());
  if (list.status || !client.empty()) filter.keys = TRY(TRY(reader_.snapshot())->keys_with(list.status, client));
  return filter;
}

Result<SearchPage> Searcher::search(const access::Client& caller, const Result<SearchRequest>& request) const {
  TRY(require_owner(caller));
  const auto [text, list] = TRY(request);
  TRY(check_query(text));
  const size_t first = TRY(parse_offset(list.page.cursor)), end = first + list.page.limit;
  reader_.await_first_scan();
  reader_.await_engine();
  const search::Filter filter = TRY(filter_for(caller, list));
  const search::Results found = TRY(rank_beyond(engine_, {.text = text, .filter = filter, .is_for_person = true}, end));

  SearchPage page{.index = reader_.index_health(found.health)};
  const auto view = TRY(reader_.snapshot());
  for (size_t at = first; at < std::min(end, found.hits.size()); ++at) {
    if (auto result = TRY(result_of(*view, caller, found.hits[at]))) page.results.items.push_back(*std::move(result));
  }
  if (end < found.hits.size()) page.results.next_cursor = format_offset(end);
  return page;
}

Result<Facets> Searcher::facets(const access::Client& caller) const {
  TRY(require_owner(caller));
  const auto view = TRY(reader_.scanned_snapshot());
  std::set<std::string> scopes;
  for (const vault::RecordCount& count : TRY(view->record_counts())) scopes.insert(count.scope);
  return Facets{TRY(view->client_names()), {scopes.begin(), scopes.end()}};
}

}  // namespace memoor
