// Choosing the notes of a context pack, and fitting them to its budget.

#include <cmath>

#include "memory/context/note_format.hpp"
#include "memory/core.hpp"
#include "memory/disclosure.hpp"
#include "memory/read/graph.hpp"
#include "memory/requests.hpp"
#include "memory/visibility.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::Selection;
using vault::StoredRecord;

constexpr size_t kDefaultTokens = 2'000;
/// How many of the newest records are ranked, besides the pinned ones.
constexpr size_t kRankedRecords = 2'000;
constexpr size_t kRecalledRecords = 30;
constexpr size_t kMostPreferences = 200;
/// How many of the first notes are compared with each other.
constexpr size_t kComparedNotes = 32;
/// No note with its heading is shorter.
constexpr size_t kLeastNoteTokens = 20;
/// A text up to this length is given whole or not at all, since half a memory can mislead.
constexpr size_t kWholeNoteTokens = 200;
constexpr std::chrono::duration<double> kHalfLife = std::chrono::days(90);

struct Order {
  /// The caller, narrowed to one user and to the ceiling asked for.
  access::Client reader;
  std::string scope, query;
  std::vector<std::string> domains;
  size_t max_tokens = 0;
  bool instructions = false;
  /// Whether the user is one whose records the caller may see.
  bool possible = true;
  Instant time = now();
};

Result<Order> read_order(const access::Client& caller, const Json& request) {
  Fields fields(or_empty(request));
  Order order{.reader = reading_for_model(caller),
              .scope = read_scope(fields, "scope").value_or(caller.default_scope),
              .query = read_text(fields, "query").value_or(""),
              .domains = read_domains(fields, "domains"),
              .max_tokens = static_cast<size_t>(fields.integer("max_tokens", 1, 100'000).value_or(kDefaultTokens)),
              .instructions = fields.flag("instructions").value_or(false)};
  order.reader.privacy = std::min(caller.privacy, fields.choice<Privacy>("privacy").value_or(Privacy::internal));
  order.reader.user =
      read_text(fields, "user_id").value_or(caller.user.empty() ? std::string(kDefaultUser) : caller.user);
  order.possible = caller.allows_user(order.reader.user);
  TRY(fields.finish());
  return order;
}

/// Age halves a record's importance at most, so an old decision that matters outranks yesterday's trifle.
double weight_of(const StoredRecord& stored, Instant time) {
  const Record& record = stored.record;
  const Instant touched = std::max(stored.time, record.updated_at.value_or(Timestamp{}).instant);
  const double freshness = std::exp2(-std::max(0.0, (time - touched) / kHalfLife));
  const bool is_settled = record.status != Status::proposed && record.status != Status::unverified;
  return record.importance * (1 + freshness) * (is_settled ? 1 : 0.5);
}

/// The live records of these scopes and domains, pinned ones first and then by weight. Empty lists mean any.
Result<std::vector<StoredRecord>> ranked(vault::View& view, const Order& order, const std::vector<std::string>& scopes,
                                         const std::vector<std::string>& domains, std::initializer_list<bool> pinned) {
  Selection selection = selection_for(order.reader, order.time);
  if (!scopes.empty()) selection.scopes = scopes;
  if (!domains.empty()) selection.domains = domains;
  selection.limit = kRankedRecords;
  std::vector<StoredRecord> found;
  if (!order.possible) return found;
  // What the reader may not see must not use up the limit.
  std::erase_if(selection.scopes, [&](const std::string& scope) { return !order.reader.allows_scope(scope); });
  std::erase_if(selection.domains, [&](const std::string& domain) { return !order.reader.allows_domain(domain); });
  if ((!scopes.empty() && selection.scopes.empty()) || (!domains.empty() && selection.domains.empty())) return found;
  for (const bool is_pinned : pinned) {
    selection.pinned = is_pinned;
    found.append_range(TRY(view.select(selection)) | std::views::as_rvalue);
  }
  if (domains.empty())
    std::erase_if(found, [](const StoredRecord& one) { return one.record.domain == kSessionsDomain; });
  std::ranges::stable_sort(found, std::greater{}, [&](const StoredRecord& one) {
    return std::pair(one.record.pinned, weight_of(one, order.time));
  });
  return found;
}

/// The scopes that a question asked in this one sees.
std::vector<std::string> with_shared_scopes(const std::string& scope) {
  std::vector<std::string> scopes = {std::string(kUserScope), std::string(kGlobalScope)};
  if (!scope.empty()) scopes.push_back(scope);
  return scopes;
}

Result<std::vector<StoredRecord>> preferences_for(vault::View& view, const Order& order) {
  const auto& allowed = order.reader.scopes;
  const std::string& scope = order.scope.empty() && allowed.size() == 1 ? allowed.front() : order.scope;
  auto pinned = TRY(ranked(view, order, with_shared_scopes(scope), {}, {true}));
  // A page of preferences kept by hand seldom names a kind.
  std::erase_if(pinned, [](const StoredRecord& one) {
    return one.record.kind != Kind::preference && one.record.domain != "preferences";
  });
  return pinned;
}

Result<std::vector<StoredRecord>> listed_records(vault::View& view, const Order& order) {
  if (!order.query.empty() || (order.scope.empty() && order.domains.empty())) return {};
  std::vector<std::string> scopes;
  if (!order.scope.empty()) scopes = order.domains.empty() ? std::vector{order.scope} : with_shared_scopes(order.scope);
  return ranked(view, order, scopes, order.domains, {true, false});
}

Result<Recall> recalled_records(Core& core, const access::Client& caller, const Order& order) {
  if (order.query.empty()) return {};
  Json request;
  request["query"] = order.query;
  request["scope"] = order.scope;
  request["domains"] = order.domains;
  request["user_id"] = order.reader.user;
  request["privacy"] = name_of(order.reader.privacy);
  request["limit"] = kRecalledRecords;
  request["reasons"] = true;
  return TRY(Graph(core).recall(reading_for_model(caller), request)).flattened();
}

/// Takes notes while they fit.
class Packer {
 public:
  Packer(vault::View& view, const Order& order, size_t room) : view_(view), order_(order), room_(room), left_(room) {}

  /// A note is passed over unless `spare` tokens would be left after it.
  Result<> offer(const StoredRecord& indexed, size_t spare = 0) {
    if (left_ < spare + kLeastNoteTokens) return pass_over(indexed.record.id);
    const auto stored = TRY(seen_by(view_, order_.reader, indexed));
    if (!stored || !holds_at(stored->record, order_.time) || stored->record.scope != indexed.record.scope) return {};
    std::vector<std::string> rivals;
    if (compared_.size() < kComparedNotes) {
      for (const StoredRecord& other : compared_) {
        if (seem_to_conflict(*stored, other, order_.time)) rivals.push_back(other.record.id);
      }
    }
    if (take(TRY(present(view_, order_.reader, *stored)), rivals, spare)) compared_.push_back(*stored);
    return {};
  }

  void offer(const Recall& recall) {
    for (const Memory& memory : recall.memories) {
      std::vector<std::string> rivals;
      for (const auto& pair : recall.conflicts) {
        if (std::ranges::contains(pair, memory.record.id)) rivals.push_back(pair[pair[0] == memory.record.id ? 1 : 0]);
      }
      take(memory, rivals, 0);
    }
  }

  void finish(ContextPack& pack) {
    pack.text += notes_.empty() && passed_.empty() ? "\nNo notes.\n" : notes_;
    pack.memories = std::move(memories_);
    pack.omitted = passed_.size();
  }

 private:
  Result<> pass_over(const std::string& id) {
    if (!taken_.contains(id)) passed_.insert(id);
    return {};
  }

  bool take(Memory memory, std::span<const std::string> rivals, size_t spare) {
    const std::string id = memory.record.id;
    if (taken_.contains(id)) return false;
    // One long page must not crowd out all the rest.
    if (std::string& text = memory.record.content; estimate_tokens(text) > std::max(room_ / 4, kWholeNoteTokens)) {
      text.resize(truncate_tokens(text, room_ / 4).size());
      memory.truncated = true;
    }
    const std::string note = pack_note(memory, rivals);
    const size_t cost = estimate_tokens(note);
    if (cost + spare > left_) {
      passed_.insert(id);
      return false;
    }
    left_ -= cost;
    notes_ += note;
    passed_.erase(id);
    taken_.insert(id);
    memories_.push_back(std::move(memory));
    return true;
  }

  vault::View& view_;
  const Order& order_;
  size_t room_, left_;
  std::string notes_;
  std::vector<Memory> memories_;
  std::vector<StoredRecord> compared_;
  std::set<std::string> taken_, passed_;
};

}  // namespace

Result<std::vector<Memory>> Reads::pinned_preferences(const access::Client& caller, const Json& request) const {
  const Order order = TRY(read_order(caller, request));
  if (!core_.writer->await_first_scan()) return fail(Code::unavailable, "The pinned records are not all known yet.");
  const auto view = TRY(core_.vault->read());
  std::vector<Memory> memories;
  for (StoredRecord& indexed : TRY(preferences_for(*view, order)) | std::views::take(kMostPreferences)) {
    auto stored = TRY(seen_by(*view, order.reader, std::move(indexed)));
    if (!stored || !holds_at(stored->record, order.time)) continue;
    memories.push_back(TRY(present(*view, order.reader, *std::move(stored))));
  }
  return memories;
}

Result<ContextPack> Reads::context(const access::Client& caller, const Json& request) const {
  const Order order = TRY(read_order(caller, request));
  const Recall recall = TRY(recalled_records(core_, caller, order));
  const auto known_domains = order.instructions ? TRY(domains(order.reader)) : std::vector<Domain>();
  const bool is_scanned = core_.writer->await_first_scan();
  const auto view = TRY(core_.vault->read());

  ContextPack pack{.revision = TRY(view->history().head(vault::RepoId::vault)), .scope = order.scope};
  PackFrame frame = pack_frame(pack.revision, order.scope, known_domains);
  if (!order.instructions) frame.instructions.clear();
  const size_t framing = estimate_tokens(frame.opening + frame.closing + frame.overflow + frame.instructions);
  if (order.max_tokens < framing + kLeastNoteTokens) {
    return fail(Code::invalid_request, "`max_tokens` leaves no room for a note.",
                fmt("The words around the notes take {} tokens.", framing));
  }

  const size_t room = order.max_tokens - framing;
  Packer packer(*view, order, room);
  // Preferences lead, but leave half of the room until what was asked for has had its turn.
  const auto preferences = TRY(preferences_for(*view, order));
  for (const StoredRecord& stored : preferences) TRY(packer.offer(stored, room / 2));
  packer.offer(recall);
  for (const StoredRecord& stored : TRY(listed_records(*view, order))) TRY(packer.offer(stored));
  for (const StoredRecord& stored : preferences) TRY(packer.offer(stored));

  pack.text = frame.opening;
  packer.finish(pack);
  pack.text += frame.closing + (pack.omitted > 0 || !is_scanned ? frame.overflow : "") + frame.instructions;
  if (order.possible) pack.scope_hints = TRY(scopes_like(*view, order.reader, order.scope)).value_or(pack.scope_hints);
  return pack;
}

}  // namespace memoor
