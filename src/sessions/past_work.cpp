#include "sessions/past_work.hpp"

#include <algorithm>
#include <charconv>

#include "history/purge_targets.hpp"
#include "search/index/analyzer.hpp"
#include "sessions/turn_access.hpp"
#include "support/log.hpp"
#include "support/token_budget.hpp"

namespace memoor::sessions {
namespace {

/// Some of the best hits may be closed to the caller.
constexpr size_t kSpareTurns = 50;
/// A turn up to this long is given whole.
constexpr size_t kWholeTurnBytes = 2'000;
constexpr size_t kShownPromptBytes = 400;
constexpr size_t kMaxQuestionBytes = 8'000;

Result<int64_t> number_of(std::string_view id) {
  const std::string_view digits = id.substr(id.starts_with(kTurnIdPrefix) ? kTurnIdPrefix.size() : 0);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc() && end == digits.data() + digits.size()) return number;
  return fail(Code::not_found, msg("turn.not_found", "There is no kept turn {}.", quote(id)),
              msg("turn.id_form", "An id looks like `turn:12`."));
}

Memory excerpt_of(const Turn& turn, const search::Hit& hit) {
  Memory memory = as_memory(turn);
  if (hit.key != 0) memory.score = hit.score;
  std::string& text = memory.record.content;
  if (text.size() <= kWholeTurnBytes) return memory;
  memory.truncated = true;
  const std::string indexed = TurnIndex::indexed_text(turn);
  // If the prompt matched, the reply is what is wanted.
  const bool is_in_reply = hit.passage_end <= indexed.size() && hit.passage_begin > turn.prompt.size();
  const std::string reply = is_in_reply ? "… " + indexed.substr(hit.passage_begin, hit.passage_end - hit.passage_begin)
                                        : head_and_tail(turn.reply, kWholeTurnBytes - kShownPromptBytes);
  text = as_memory({.prompt = head_and_tail(turn.prompt, kShownPromptBytes), .reply = reply}).record.content;
  return memory;
}

bool shares_a_word(const Turn& turn, const std::set<std::string>& words) {
  const auto is_shared = [&](const std::string& term) { return words.contains(term); };
  return std::ranges::any_of(search::index_terms(fmt("{}\n{}", turn.prompt, turn.reply)), is_shared);
}

}  // namespace

std::optional<Instant> PastWork::expired_before() const {
  return retention_.transform([&](std::chrono::seconds age) { return reader_.now() - age; });
}

Result<FoundTurns> PastWork::search(const access::Client& caller, const PastWorkRequest& request) const {
  const std::string named = request.scope.empty() ? caller.default_scope : request.scope;
  const std::string scope = request.cross_scope ? "" : named;
  std::string user = request.user_id.empty() ? caller.user : request.user_id;
  if (user.empty()) user = kDefaultUser;

  FoundTurns found;
  std::vector<std::pair<Turn, search::Hit>> candidates;
  if (trim(request.query).empty()) {
    for (Turn& turn : TRY(store_.turns({.scope = scope}, request.limit + kSpareTurns)))
      candidates.emplace_back(std::move(turn), search::Hit());
  } else {
    search::Query query{.text = head_and_tail(request.query, kMaxQuestionBytes),
                        .filter = {.user_id = user, .sessions = true, .ceiling = caller.privacy, .now = reader_.now()},
                        .limit = request.limit + kSpareTurns};
    if (!caller.scopes.empty()) query.filter.scopes.emplace(caller.scopes.begin(), caller.scopes.end());
    if (!scope.empty()) query.filter.scopes = std::set{scope};
    const search::Results results = TRY(index_.search(query));
    found.index = results.health;
    for (const search::Hit& hit : results.hits) {
      for (Turn& turn : TRY(store_.turns({.revision = hit.key}, 1))) candidates.emplace_back(std::move(turn), hit);
    }
  }
  const auto view = TRY(reader_.scanned_snapshot());
  TurnAccess access(store_, *view, caller);
  const access::Client usual = access::local_client();
  TurnAccess usual_access(store_, *view, usual);
  for (auto& [turn, hit] : candidates) {
    if (found.turns.size() == request.limit) break;
    if (turn.user_id != user || turn.time < expired_before() || !TRY(access.admits(turn))) continue;
    // Its level shows if a private record has closed it.
    if (!TRY(usual_access.admits(turn))) turn.privacy = std::max(turn.privacy, Privacy::sensitive);
    found.turns.push_back(excerpt_of(turn, hit));
  }
  return found;
}

Result<Memory> PastWork::get(const access::Client& caller, std::string_view id) const {
  const auto view = TRY(reader_.scanned_snapshot());
  for (const Turn& turn : TRY(store_.turns({.id = TRY(number_of(id))}, 1))) {
    if (turn.time >= expired_before() && TRY(TurnAccess(store_, *view, caller).admits(turn))) return as_memory(turn);
  }
  return fail(Code::not_found, msg("turn.not_found", "There is no kept turn {}.", quote(id)));
}

void PastWork::note_given(const access::Client& caller, std::span<const std::string> records) const {
  if (!store_.add_given(caller.name, reader_.now(), records)) {
    log(LogLevel::warning, "Memoor could not note which records a session was given.");
  }
}

Result<Keeping> PastWork::keeping(const access::Client& caller) const {
  TRY(access::require_role(caller, access::Role::owner, "see what is kept"));
  Keeping keeping{.retention = retention_, .scopes_off = TRY(store_.scopes_not_kept())};
  keeping.is_on = std::erase(keeping.scopes_off, "") == 0;
  return keeping;
}

Result<Keeping> PastWork::set_keeping(const access::Client& caller, const std::string& scope, bool is_on) const {
  TRY(audit_.as_owner(caller, is_on ? "KEEP_TURNS" : "STOP_KEEPING_TURNS", "choose what is kept",
                      [&] { return store_.set_kept(scope, is_on); }));
  return keeping(caller);
}

Result<size_t> PastWork::forget(const access::Client& caller, std::string_view id, const std::string& scope) const {
  return audit_.as_owner(caller, "FORGET_TURNS", "delete kept turns", [&]() -> Result<size_t> {
    const size_t count =
        TRY(store_.erase(id.empty() ? TurnFilter{.scope = scope} : TurnFilter{.id = TRY(number_of(id))}));
    if (count == 0 && !id.empty())
      return fail(Code::not_found, msg("turn.not_found", "There is no kept turn {}.", quote(id)));
    TRY(index_.erase_removed());
    return count;
  });
}

Result<> PastWork::keep_up() const {
  // Turns go in hourly lots at most, since each lot has the index rewritten.
  const auto before = expired_before();
  if (!before || !retention_) return index_.catch_up();
  const auto slack = std::min<std::chrono::seconds>(*retention_ / 20, std::chrono::hours(1));
  TRY(store_.erase_sessions(*before));
  if (TRY(store_.turns({.before = *before - slack}, 1)).empty()) return index_.catch_up();
  TRY(store_.erase({.before = before}));
  return index_.erase_removed();
}

Result<size_t> PastWork::purge(std::span<const std::pair<std::string, std::string>> versions, bool dry_run) const {
  std::set<std::string> ids, texts, words;
  for (const auto& [id, text] : versions) {
    ids.insert(id);
    // A sentence is often quoted without its full stop, or in another case.
    const std::string folded = fold(text);
    const std::string_view bare = std::string_view(folded).substr(0, folded.find_last_not_of(".!? \n") + 1);
    if (bare.size() >= kShortestQuote) texts.emplace(bare.substr(0, bare.size() - (bare.ends_with("。") ? 3 : 0)));
    for (const search::QueryTerm& term : search::query_terms(text)) {
      if (term.is_word) words.insert(term.text);
    }
  }
  const PhraseMatcher quotes(texts);
  std::map<int64_t, std::map<std::string, int64_t>> given;
  std::vector<int64_t> tainted;
  for (const search::Identity& one : TRY(store_.revisions())) {
    for (const Turn& turn : TRY(store_.turns({.revision = one.key}, 1))) {
      if (!given.contains(turn.session)) given[turn.session] = TRY(store_.given_to(turn.session));
      const auto was_given = [&](const auto& record) { return ids.contains(record.first) && record.second <= turn.id; };
      if (quotes.occur_in(fold(fmt("{}\n{}", turn.prompt, turn.reply))) ||
          (std::ranges::any_of(given[turn.session], was_given) && shares_a_word(turn, words)))
        tainted.push_back(turn.id);
    }
  }
  if (dry_run) return tainted.size();
  TRY(store_.erase(tainted));
  for (const std::string& id : ids) TRY(store_.forget_record(id));
  return tainted.size();
}

Result<> PastWork::erase_traces() const {
  std::set<std::string> purged;
  {
    const auto view = TRY(reader_.scanned_snapshot());
    for (const std::string& id : TRY(store_.all_given())) {
      const bool is_known = TRY(view->find(id)) || !TRY(view->proposals_for(id)).empty() ||
                            TRY(view->history().is_in_any_history(id)) || TRY(store_.turn_of_proposal(id));
      if (!is_known) purged.insert(id);
    }
  }
  for (const std::string& id : purged) {
    TRY(store_.erase(TRY(store_.turns_given(id))));
    TRY(store_.forget_record(id));
  }
  return index_.erase_removed();
}

}  // namespace memoor::sessions
