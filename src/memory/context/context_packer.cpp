#include "memory/context/context_packer.hpp"

#include <cmath>

#include "memory/conflict.hpp"
#include "memory/context/note_format.hpp"
#include "memory/disclosure.hpp"
#include "memory/read/reasons.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"
#include "support/token_budget.hpp"

namespace memoor {
namespace {

using vault::Selection;
using vault::StoredRecord;

/// How many of the newest records are ranked, besides the pinned ones.
constexpr size_t kRankedRecords = 2'000;
constexpr size_t kRecalledRecords = 30;
constexpr size_t kMaxPreferences = 200;
/// How many of the first notes are compared with each other.
constexpr size_t kComparedNotes = 32;
/// The size of the shortest possible note, with its heading.
constexpr size_t kMinNoteTokens = 20;
/// A text up to this length is given whole or not at all, since half a memory can mislead.
constexpr size_t kWholeNoteTokens = 200;
constexpr std::chrono::duration<double> kHalfLife = std::chrono::days(90);

/// A request with the caller's defaults and limits applied.
struct PackFilter {
  /// The caller, limited to one user and to the privacy ceiling of the request.
  access::Client reader;
  std::string scope;
  /// Whether the caller may see that user's records.
  bool is_user_allowed = true;
  Instant time;
};

PackFilter make_filter(const access::Client& caller, const ContextRequest& request, Instant time) {
  access::Client reader = reading_for_model(caller);
  reader.privacy = std::min(caller.privacy, request.privacy);
  if (reader.user.empty()) reader.user = kDefaultUser;
  if (!request.user_id.empty()) reader.user = request.user_id;
  return {reader, request.scope.empty() ? caller.default_scope : request.scope, caller.allows_user(reader.user), time};
}

/// Age can at most halve the weight, so an important old record ranks above an unimportant new one.
double weight_of(const StoredRecord& stored, Instant time) {
  const Record& record = stored.record;
  const Instant touched = std::max(stored.time, record.updated_at.value_or(Timestamp{}).instant);
  const double freshness = std::exp2(-std::max(0.0, (time - touched) / kHalfLife));
  const bool is_settled = record.status != Status::proposed && record.status != Status::unverified;
  return record.importance * (1 + freshness) * (is_settled ? 1 : 0.5);
}

/// The live records of these scopes and domains, pinned ones first and then by weight. Empty lists mean any.
Result<std::vector<StoredRecord>> ranked(vault::View& view, const PackFilter& filter,
                                         const std::vector<std::string>& scopes,
                                         const std::vector<std::string>& domains, std::initializer_list<bool> pinned) {
  Selection selection = selection_for(filter.reader, filter.time);
  if (!scopes.empty()) selection.scopes = scopes;
  if (!domains.empty()) selection.domains = domains;
  selection.limit = kRankedRecords;
  std::vector<StoredRecord> found;
  if (!filter.is_user_allowed) return found;
  // Records that the reader may not see must not count towards the limit.
  std::erase_if(selection.scopes, [&](const std::string& scope) { return !filter.reader.allows_scope(scope); });
  std::erase_if(selection.domains, [&](const std::string& domain) { return !filter.reader.allows_domain(domain); });
  if ((!scopes.empty() && selection.scopes.empty()) || (!domains.empty() && selection.domains.empty())) return found;
  for (const bool is_pinned : pinned) {
    selection.pinned = is_pinned;
    found.append_range(TRY(view.select(selection)) | std::views::as_rvalue);
  }
  if (domains.empty())
    std::erase_if(found, [](const StoredRecord& one) { return one.record.domain == kSessionsDomain; });
  std::ranges::stable_sort(found, std::greater{}, [&](const StoredRecord& one) {
    return std::pair(one.record.pinned, weight_of(one, filter.time));
  });
  return found;
}

/// The scope, with the scopes whose records apply everywhere.
std::vector<std::string> with_shared_scopes(const std::string& scope) {
  std::vector<std::string> scopes = {std::string(kUserScope), std::string(kGlobalScope)};
  if (!scope.empty()) scopes.push_back(scope);
  return scopes;
}

Result<std::vector<StoredRecord>> preferences_for(vault::View& view, const PackFilter& filter) {
  const auto& allowed = filter.reader.scopes;
  const std::string& scope = filter.scope.empty() && allowed.size() == 1 ? allowed.front() : filter.scope;
  auto pinned = TRY(ranked(view, filter, with_shared_scopes(scope), {}, {true}));
  // Preferences that were written by hand seldom have a `kind`, so the domain counts too.
  std::erase_if(pinned, [](const StoredRecord& one) {
    return one.record.kind != Kind::preference && one.record.domain != "preferences";
  });
  return pinned;
}

/// The records to pack for a request that has no query.
Result<std::vector<StoredRecord>> listed_records(vault::View& view, const PackFilter& filter,
                                                 const ContextRequest& request) {
  if (!request.query.empty() || (filter.scope.empty() && request.domains.empty())) return {};
  std::vector<std::string> scopes;
  if (!filter.scope.empty())
    scopes = request.domains.empty() ? std::vector{filter.scope} : with_shared_scopes(filter.scope);
  return ranked(view, filter, scopes, request.domains, {true, false});
}

/// Adds notes to a pack while they fit.
class PackBuilder {
 public:
  PackBuilder(vault::View& view, const PackFilter& filter, size_t tokens)
      : view_(view), filter_(filter), long_note_tokens_(tokens / 4), budget_(tokens) {}

  /// The note is omitted unless `reserve` tokens would be left after it.
  Result<> add(const StoredRecord& indexed, size_t reserve = 0) {
    if (!budget_.fits(kMinNoteTokens, reserve)) {
      if (!added_.contains(indexed.record.id)) omitted_.insert(indexed.record.id);
      return {};
    }
    const auto stored = TRY(if_visible(view_, filter_.reader, indexed));
    if (!stored || !is_live_at(stored->record, filter_.time) || stored->record.scope != indexed.record.scope) return {};
    std::vector<std::string> conflicts;
    if (compared_.size() < kComparedNotes) {
      for (const StoredRecord& other : compared_) {
        if (seem_to_conflict(*stored, other, filter_.time)) conflicts.push_back(other.record.id);
      }
    }
    if (add_note(TRY(to_memory(view_, filter_.reader, *stored)), conflicts, reserve)) compared_.push_back(*stored);
    return {};
  }

  void add(const Recall& recall) {
    for (const Memory& memory : recall.memories) {
      const std::string& id = memory.record.id;
      std::vector<std::string> conflicts;
      for (const auto& pair : recall.conflicts) {
        if (std::ranges::contains(pair, id)) conflicts.push_back(pair[pair[0] == id ? 1 : 0]);
      }
      add_note(memory, conflicts, 0);
    }
  }

  void finish(ContextPack& pack) {
    pack.text += notes_.empty() && omitted_.empty() ? "\nNo notes.\n" : notes_;
    pack.memories = std::move(memories_);
    pack.omitted = omitted_.size();
  }

 private:
  bool add_note(Memory memory, std::span<const std::string> conflicts, size_t reserve) {
    const std::string id = memory.record.id;
    if (added_.contains(id)) return false;
    // One long page must not use up the whole budget.
    if (std::string& text = memory.record.content; estimate_tokens(text) > kWholeNoteTokens) {
      memory.truncated |= cut_to_fit(text, long_note_tokens_);
    }
    const std::string note = pack_note(memory, conflicts);
    if (!budget_.spend(estimate_tokens(note), reserve)) {
      omitted_.insert(id);
      return false;
    }
    notes_ += note;
    omitted_.erase(id);
    added_.insert(id);
    memories_.push_back(std::move(memory));
    return true;
  }

  vault::View& view_;
  const PackFilter& filter_;
  size_t long_note_tokens_;
  TokenBudget budget_;
  std::string notes_;
  std::vector<Memory> memories_;
  std::vector<StoredRecord> compared_;
  std::set<std::string> added_, omitted_;
};

}  // namespace

Result<std::vector<Memory>> ContextPacker::pinned_preferences(const access::Client& caller,
                                                              const ContextRequest& request) const {
  const PackFilter filter = make_filter(caller, request, reader_.now());
  if (!reader_.await_first_scan()) return fail(Code::unavailable, "The pinned records are not all known yet.");
  const auto view = TRY(reader_.snapshot());
  std::vector<Memory> memories;
  for (StoredRecord& indexed : TRY(preferences_for(*view, filter)) | std::views::take(kMaxPreferences)) {
    auto stored = TRY(if_visible(*view, filter.reader, std::move(indexed)));
    if (!stored || !is_live_at(stored->record, filter.time)) continue;
    memories.push_back(TRY(to_memory(*view, filter.reader, *std::move(stored))));
  }
  return memories;
}

Result<ContextPack> ContextPacker::pack(const access::Client& caller, const ContextRequest& request) const {
  const PackFilter filter = make_filter(caller, request, reader_.now());
  Recall recall;
  if (!request.query.empty()) {
    const RecallRequest question{.query = request.query,
                                 .scope = filter.scope,
                                 .user_id = filter.reader.user,
                                 .domains = request.domains,
                                 .privacy = filter.reader.privacy,
                                 .limit = kRecalledRecords,
                                 .reasons = true};
    recall = with_reasons_inline(TRY(recaller_.recall(reading_for_model(caller), question)));
  }
  const auto known_domains = request.instructions ? TRY(reads_.domains(filter.reader)) : std::vector<Domain>();
  const bool is_scanned = reader_.await_first_scan();
  const auto view = TRY(reader_.snapshot());

  ContextPack pack{.revision = TRY(view->history().head(vault::RepoId::vault)), .scope = filter.scope};
  PackFrame frame = pack_frame(pack.revision, filter.scope, known_domains);
  if (!request.instructions) frame.instructions.clear();
  const size_t framing = estimate_tokens(frame.opening + frame.closing + frame.overflow + frame.instructions);
  if (request.max_tokens < framing + kMinNoteTokens) {
    return fail(Code::invalid_request, "`max_tokens` leaves no room for a note.",
                fmt("The words around the notes take {} tokens.", framing));
  }

  const size_t tokens = request.max_tokens - framing;
  PackBuilder builder(*view, filter, tokens);
  // Preferences come first, but leave half of the budget to the requested notes. The rest follow if there is room.
  const auto preferences = TRY(preferences_for(*view, filter));
  for (const StoredRecord& stored : preferences) TRY(builder.add(stored, tokens / 2));
  builder.add(recall);
  for (const StoredRecord& stored : TRY(listed_records(*view, filter, request))) TRY(builder.add(stored));
  for (const StoredRecord& stored : preferences) TRY(builder.add(stored));

  pack.text = frame.opening;
  builder.finish(pack);
  pack.text += frame.closing + (pack.omitted > 0 || !is_scanned ? frame.overflow : "") + frame.instructions;
  if (filter.is_user_allowed)
    pack.scope_hints = TRY(scopes_like(*view, filter.reader, filter.scope)).value_or(pack.scope_hints);
  return pack;
}

}  // namespace memoor
