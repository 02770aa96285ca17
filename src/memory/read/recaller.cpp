#include "memory/read/recaller.hpp"

#include <algorithm>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/listing.hpp"
#include "memory/read/reasons.hpp"
#include "memory/readable_memory.hpp"
#include "memory/text_change.hpp"
#include "memory/visibility.hpp"
#include "search/index/passages.hpp"
#include "support/token_budget.hpp"
#include "text/wording.hpp"
#include "vault/merge.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

constexpr size_t kMaxQueryBytes = 256 * 1024;
/// Extra hits beyond the limit. They replace hits whose records are gone, and are checked for conflicts too.
constexpr size_t kSpareHits = 3;
/// How many of the first hits are compared with each other.
constexpr size_t kComparedHits = 16;

/// A request with the caller's defaults and limits applied.
struct Question {
  const RecallRequest& request;
  access::Client reader;
  search::Query query;
  std::optional<std::string> scope;
};

Result<Question> make_question(const access::Client& caller, const RecallRequest& request, Instant time) {
  Question question{request, with_ceiling(caller, request.privacy)};
  search::Query& query = question.query;
  query.text = trim(request.query);
  TRY(check_query(query.text));
  query.context = request.context;
  query.is_unasked = request.is_unasked;
  query.is_hurried = request.is_hurried;
  query.limit = request.limit + kSpareHits;
  if (!caller.default_scope.empty()) question.scope = caller.default_scope;
  if (!request.scope.empty()) question.scope = request.scope;

  search::Filter& filter = query.filter;
  if (!caller.user.empty()) filter.user_id = caller.user;
  if (!request.user_id.empty()) filter.user_id = request.user_id;
  filter.as_of = request.as_of;
  filter.history = request.include_history;
  filter.now = time;
  filter.ceiling = question.reader.privacy;
  filter.viewer = caller.name;
  filter.sessions = std::ranges::contains(request.domains, kSessionsDomain);
  if (const auto& named = request.domains.empty() ? caller.domains : request.domains; !named.empty()) {
    filter.domains.emplace(named.begin(), named.end());
    std::erase_if(*filter.domains, [&](const std::string& domain) { return !caller.allows_domain(domain); });
  }
  return question;
}

std::string fold_with_spaces(std::string_view text) {
  std::string folded = fold(text);
  std::ranges::replace_if(folded, [](char letter) { return letter == '-' || letter == '_'; }, ' ');
  return folded;
}

/// Whether the text contains the name. Latin letters and digits must match as a whole word.
bool mentions(std::string_view text, std::string_view name) {
  const auto is_word = [](char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'); };
  for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    const bool joined_before = at > 0 && is_word(text[at - 1]) && is_word(name.front());
    const bool joined_after = end < text.size() && is_word(text[end]) && is_word(name.back());
    if (!joined_before && !joined_after) return true;
  }
  return false;
}

void choose_scopes(const search::Engine& engine, Question& question) {
  const access::Client& reader = question.reader;
  auto& scopes = question.query.filter.scopes;
  if (!reader.scopes.empty()) scopes.emplace(reader.scopes.begin(), reader.scopes.end());
  if (question.scope && !question.request.cross_scope) {
    scopes = {{*question.scope, std::string(kUserScope), std::string(kGlobalScope)}};
    std::erase_if(*scopes, [&](const std::string& scope) { return !reader.allows_scope(scope); });
  }
  if (!reader.allows_user(question.query.filter.user_id)) scopes.emplace();
  if (question.scope && !question.request.cross_scope) return;

  const std::string text = fold_with_spaces(truncate(question.query.text, 8'000));
  for (const std::string& scope : engine.scopes(question.query.filter)) {
    if (!scope.starts_with(kProjectPrefix) || scope == question.scope) continue;
    if (question.scope || !mentions(text, fold_with_spaces(scope.substr(kProjectPrefix.size())))) {
      question.query.lowered_scopes.insert(scope);
    }
  }
}

/// If a record has been edited since it was indexed, its new version must pass the filter too.
bool still_admitted(const search::Filter& filter, const StoredRecord& indexed, const StoredRecord& now) {
  return indexed.record == now.record ||
         filter.admits({{},
                        now.record,
                        now.record.starts().value_or(now.time),
                        is_retired(now.record.status) ? std::optional(now.time) : std::nullopt});
}

/// The hits that still match their files.
struct ConfirmedHits {
  std::vector<std::pair<StoredRecord, search::Hit>> hits;
  /// Whether a hit was no longer in the catalog. Its new version may be about to reach the index.
  bool raced = false;
  /// The links between them that still stand.
  struct Outdating {
    std::string older, newer;
    bool is_conflict = false;
  };
  std::vector<Outdating> links;
};

Result<ConfirmedHits> confirm_hits(vault::View& view, const Question& question, const search::Results& found) {
  ConfirmedHits confirmed;
  for (search::Hit hit : found.hits) {
    const auto indexed = TRY(view.at(hit.key));
    confirmed.raced = confirmed.raced || !indexed;
    auto stored = TRY(if_visible(view, question.reader, indexed));
    if (!stored || !still_admitted(question.query.filter, *indexed, *stored)) continue;
    if (stored->version.block != indexed->version.block) hit.passage_begin = hit.passage_end = 0;
    confirmed.hits.emplace_back(*std::move(stored), hit);
  }
  if (const access::Workplace& workplace = question.reader.workplace; !workplace.package.empty()) {
    std::ranges::stable_sort(confirmed.hits, std::greater(), [&](const auto& one) {
      return one.second.score * weight_of(workplace.fit_of(one.first.record));
    });
  }
  const auto hit_with = [&](search::Key key) {
    return std::ranges::find(confirmed.hits, key, [](const auto& one) { return one.second.key; });
  };
  for (const search::Link& link : found.links) {
    const auto older = hit_with(link.older), newer = hit_with(link.newer);
    if (older == confirmed.hits.end() || newer == confirmed.hits.end()) continue;
    if (!may_outdate(newer->first, older->first, question.query.filter.now)) continue;
    confirmed.links.push_back({older->first.record.id, newer->first.record.id, link.is_conflict});
  }
  return confirmed;
}

/// The hit as the caller is shown it. `tokens` is the room for its text, which it may exceed.
Result<Memory> memory_of(vault::View& view, const Question& question, const StoredRecord& stored,
                         const search::Hit& hit, size_t tokens) {
  Memory memory = as_readable(TRY(to_memory(view, question.reader, stored)));
  memory.score = hit.score;
  memory.similarity = hit.similarity;
  if (question.request.explain) {
    memory.explain = {hit.coverage, hit.timeliness, question.query.lowered_scopes.contains(stored.record.scope)};
  }
  // Passage offsets refer to the masked text, because that is the text in the index.
  std::string& text = memory.record.content;
  if (hit.passage_end > 0) text = as_indexed(stored.record).content;
  if (const size_t whole_size = text.size(); hit.passage_end > 0 && hit.passage_end <= whole_size) {
    const std::string passage = text.substr(hit.passage_begin, hit.passage_end - hit.passage_begin);
    text = search::heading_trail(text, hit.passage_begin).append(passage);
    if (estimate_tokens(text) > tokens) text = passage;
    memory.truncated |= text.size() < whole_size;
  }
  return memory;
}

/// Whether the hit at `place` would be given without the newer records on its subject: it would use up their room, or
/// one of them has not fitted. The best hit of all gives way only in a conflict.
bool gives_way(const ConfirmedHits& confirmed, size_t place, const Recall& recall, size_t places_left,
               size_t tokens_after) {
  const std::string& id = confirmed.hits[place].first.record.id;
  size_t places = 1;
  size_t tokens = 0;
  for (const auto& [older, newer, is_conflict] : confirmed.links) {
    if (older != id || (place == 0 && !is_conflict)) continue;
    const auto hit = std::ranges::find(confirmed.hits, newer, [](const auto& one) { return one.first.record.id; });
    if (hit - confirmed.hits.begin() > static_cast<std::ptrdiff_t>(place)) {
      ++places;
      tokens += estimate_tokens(hit->first.record.content);
    } else if (is_conflict &&
               std::ranges::none_of(recall.memories, [&](const Memory& one) { return one.record.id == newer; })) {
      return true;
    }
  }
  return places > places_left || tokens > tokens_after;
}

Result<> add_memories(vault::View& view, const Question& question, const ConfirmedHits& confirmed, Recall& recall) {
  TokenBudget budget(question.request.max_tokens);
  size_t places_left = question.request.limit;
  for (size_t place = 0; place < confirmed.hits.size() && places_left > 0; ++place) {
    const auto& [stored, hit] = confirmed.hits[place];
    Memory memory = TRY(memory_of(view, question, stored, hit, budget.left()));
    std::string& text = memory.record.content;
    if (text.empty()) continue;
    const size_t tokens_after = budget.left() - std::min(budget.left(), estimate_tokens(text));
    if (gives_way(confirmed, place, recall, places_left, tokens_after)) continue;
    --places_left;
    // Half a memory can mislead, so only the best hit is cut to fit.
    if (recall.memories.empty()) memory.truncated |= cut_to_fit(text, budget.left());
    if (budget.spend(estimate_tokens(text))) recall.memories.push_back(std::move(memory));
  }
  return {};
}

Result<> add_conflicts(vault::View& view, const ConfirmedHits& confirmed, Instant time, Recall& recall) {
  const auto is_shown = [&](const StoredRecord& stored) {
    return std::ranges::any_of(recall.memories, [&](const Memory& one) { return one.record.id == stored.record.id; });
  };
  std::vector<std::string_view> texts;
  for (const auto& [stored, hit] : confirmed.hits | std::views::take(kComparedHits))
    texts.push_back(stored.record.content);
  auto pairs = std::ranges::to<std::set>(possible_clashes(texts));
  for (size_t second = 0; second < texts.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      if (vault::are_conflict_copies(confirmed.hits[first].first.record, confirmed.hits[second].first.record))
        pairs.emplace(first, second);
    }
  }
  for (const auto& [first, second] : pairs) {
    const StoredRecord *newer = &confirmed.hits[first].first, *older = &confirmed.hits[second].first;
    if ((!is_shown(*newer) && !is_shown(*older)) || !seem_to_conflict(*older, *newer, time)) continue;
    if (TRY(has_newer_text(view, *older, *newer))) std::swap(newer, older);
    recall.conflicts.push_back({newer->record.id, older->record.id});
  }
  return {};
}

void add_links(const ConfirmedHits& confirmed, Recall& recall) {
  const auto shown = [&](const std::string& id) {
    return std::ranges::find(recall.memories, id, [](const Memory& one) { return one.record.id; });
  };
  for (const auto& [older, newer, is_conflict] : confirmed.links) {
    const auto follower = shown(newer);
    if (follower == recall.memories.end()) continue;
    if (shown(older) != recall.memories.end()) follower->newer_than.push_back(older);
    const std::vector pair = {newer, older};
    const auto is_same = [&](const auto& ids) { return std::ranges::is_permutation(ids, pair); };
    if (is_conflict && std::ranges::none_of(recall.conflicts, is_same)) recall.conflicts.push_back(pair);
  }
}

}  // namespace

Result<> check_query(std::string_view query) {
  if (query.empty())
    return fail(Code::invalid_request, msg("read.query_required", "`query` is required."),
                msg("read.send_question", "Send the question to answer."));
  if (query.size() > kMaxQueryBytes)
    return fail(Code::too_large, msg("read.query_too_long", "`query` is longer than 256 KiB."));
  return {};
}

Result<Recall> Recaller::recall(const access::Client& caller, const RecallRequest& request) const {
  Question question = TRY(make_question(caller, request, reader_.now()));
  question.query.min_score = request.min_score ? request.min_score : min_score_;
  reader_.await_first_scan();
  choose_scopes(engine_, question);
  for (bool is_last_try = false;; is_last_try = true) {
    const search::Results found = TRY(engine_.search(question.query));
    auto view = TRY(reader_.snapshot());
    const ConfirmedHits confirmed = TRY(confirm_hits(*view, question, found));
    if (confirmed.raced && !is_last_try) {
      view.reset();
      reader_.await_engine();
      continue;
    }
    Recall recall{TRY(view->history().head(vault::RepoId::vault)), reader_.index_health(found.health)};
    TRY(add_memories(*view, question, confirmed, recall));
    TRY(add_conflicts(*view, confirmed, question.query.filter.now, recall));
    add_links(confirmed, recall);
    recall.keep_request = found.keep_request;
    if (observer_) observer_(caller, recall);
    if (question.scope) {
      recall.scope_hints = TRY(scopes_like(*view, question.reader, *question.scope)).value_or(recall.scope_hints);
    }
    if (request.reasons) TRY(add_reasons(*view, caller, request, recall));
    return recall;
  }
}

Result<std::vector<Memory>> Recaller::newer_than(const access::Client& caller, const std::string& id) const {
  const auto view = TRY(reader_.snapshot());
  const auto older = TRY(if_visible(*view, caller, TRY(view->find(id))));
  std::vector<Memory> memories;
  if (!older) return memories;
  for (NewerRecord& newer : TRY(newer_than(*view, caller, *older))) {
    memories.push_back(as_readable(TRY(to_memory(*view, caller, std::move(newer.stored)))));
    memories.back().newer_than = {id};
  }
  return memories;
}

}  // namespace memoor
