// Importing: additions that are safe to repeat, and of which each succeeds or fails by itself.

#include <algorithm>

#include "memory/requests.hpp"
#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "memory/write/pipeline.hpp"
#include "memory/write/repeats.hpp"
#include "record/field_changes.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/members.hpp"
#include "support/text.hpp"
#include "text/text_key.hpp"
#include "transfer/incoming.hpp"
#include "transfer/transfer.hpp"

namespace memoor {
namespace {

using vault::RepoId;
using vault::StoredRecord;

constexpr size_t kMaxImportedVersions = 1'000;

bool is_fault_of_item(const Error& error) {
  return std::ranges::contains(std::array{Code::invalid_request, Code::forbidden, Code::too_large,
                                          Code::path_outside_vault, Code::unreadable_file},
                               error.code);
}

/// Whether an item is about another time than a record with its words. A list that has one line under two dates means
/// two things, whereas the date of a titled or long text may only say when it was exported.
bool is_other_time(const Record& old, const Incoming& item) {
  constexpr size_t kLongestLine = 200;
  if (!item.dated || item.named) return false;
  const Record& record = item.record;
  const StoredRecord stored{.record = old, .time = now()};
  const bool is_line_of_list =
      old.source == record.source && record.title.empty() && record.content.size() <= kLongestLine;
  return is_line_of_list ? !same_time(stored, record, true) : !may_share_time(stored, record);
}

bool is_same_item(const Record& old, const Incoming& item) {
  const Record& record = item.record;
  return old.user_id == record.user_id &&
         (old.content == record.content || text_key(old.content) == text_key(record.content)) &&
         !is_other_time(old, item);
}

/// An item's own id is made from its text alone, so the same text at another time needs more.
std::string digest_of_dates(const Record& record) {
  std::string dates;
  for (const auto& date : {record.recorded_at, record.effective_at, record.session_at}) {
    dates += date.transform(format_timestamp).value_or("") + ' ';
  }
  return sha256(dates).substr(0, 6);
}

/// Drafts the items of one repository.
class Arrivals {
 public:
  Arrivals(Draft& draft, const std::string& reason) : draft_(draft), caller_(draft.caller()), reason_(reason) {}

  Result<ImportReceipt::Item> draft(Incoming incoming, bool is_level_guessed) {
    Record& record = incoming.record;
    TRY(draft_.check_limits(record));
    Standing standing = TRY(standing_of(incoming));
    if (standing == Standing::taken && incoming.dated && !incoming.named) {
      // An earlier import may have found the id taken by another text.
      const std::string id = std::exchange(record.id, record.id + "-" + digest_of(caller_, record));
      standing = TRY(standing_of(incoming));
      if (standing == Standing::vacant || standing == Standing::taken) {
        record.id = id + "-" + digest_of_dates(record);
        standing = TRY(standing_of(incoming));
      }
    }
    std::string note;
    if (standing == Standing::taken) {
      record.id += "-" + digest_of(caller_, record);
      standing = TRY(standing_of(incoming));
      if (caller_.is_owner()) note = fmt("Its id names another text here, so it is kept as {}.", quote(record.id));
    }
    if (standing == Standing::proposed) return ImportReceipt::Item{Arrival::pending, record.id};
    const bool is_earlier_item = std::ranges::contains(added_[folded_words(record.content)], record.id);
    if (!incoming.named && (standing == Standing::vacant || is_earlier_item)) {
      if (const auto twin = TRY(twin_of(incoming))) {
        return is_level_guessed ? repeat_at_its_level(*twin, record) : repeat(*twin, record);
      }
    }
    // An item that was imported before is left as the user has kept it, unless it is now asked to be private.
    if (standing == Standing::known && !incoming.named && !is_level_guessed && record.privacy > Privacy::internal) {
      if (const auto held = TRY(draft_.find(record.id)); held && may_see(caller_, *held)) {
        Record raised = held->record;
        raised.privacy = record.privacy;
        return repeat(*held, raised);
      }
    }
    if (standing != Standing::vacant) return ImportReceipt::Item{Arrival::present, record.id};
    const std::string& name = incoming.named ? record.id : record.title.empty() ? record.content : record.title;
    const StoredRecord stored = TRY(draft_.create(record, TRY(page_for(record, incoming.path)), name));
    added_[folded_words(record.content)].push_back(record.id);
    draft_.note(Operation::add, Outcome::added, nullptr, &stored, record.source, reason_);
    return ImportReceipt::Item{Arrival::added, record.id, {}, std::move(note)};
  }

 private:
  /// How an id stands to the record that wants it.
  enum class Standing { vacant, known, proposed, taken };

  Result<Standing> standing_of(const Incoming& item) {
    const Record& record = item.record;
    const auto held = TRY(draft_.find(record.id));
    if (held && !may_see(caller_, *held) && held->record.client != caller_.name) return Standing::taken;
    if (held && is_same_item(held->record, item)) return Standing::known;
    for (const StoredRecord& proposed : TRY(draft_.view().proposals_for(record.id))) {
      if (proposed.audience != caller_.name) continue;
      return is_same_item(proposed.record, item) ? Standing::proposed : Standing::taken;
    }
    auto past = TRY(draft_.view().history().past_versions(record.id, kMaxImportedVersions));
    std::erase_if(past, [&](const vault::PastVersion& one) {
      const Record& old = one.version.record;
      const bool may_know = caller_.is_owner() || old.client == caller_.name ||
                            (held && caller_.sees(apply_policy(old, one.version.path, draft_.policy())));
      return !may_know || !is_same_item(old, item);
    });
    if (held) return past.empty() ? Standing::taken : Standing::known;
    // What the user removed stays away, but an import that was undone can be made again.
    for (const vault::PastVersion& one : past) {
      if (TRY(stands(one.commit))) return Standing::known;
    }
    return Standing::vacant;
  }

  /// Whether a commit is neither an undo nor undone.
  Result<bool> stands(const git::Id& id) {
    const auto [known, fresh] = standing_commits_.try_emplace(id, true);
    for (const RepoId side : vault::kRepos) {
      if (!fresh) break;
      const auto commit = TRY(draft_.view().repository(side))->commit(id);
      const auto note = commit ? vault::parse_commit_metadata(commit->message) : std::nullopt;
      if (note)
        known->second = note->undoes.empty() && TRY(draft_.view().history().undone_by(note->transaction)).empty();
    }
    return known->second;
  }

  /// Whether this transaction can give a record what is new in an item that repeats it.
  bool can_gain(const StoredRecord& old, const Record& record) {
    return holds_at(old.record, draft_.time()) && holds_at(record, draft_.time()) &&
           old.repo <= draft_.side_for(record) && draft_.check_changeable(old);
  }

  /// A record that says just this, or did until the user retired it.
  Result<std::optional<StoredRecord>> twin_of(const Incoming& item) {
    const Record& record = item.record;
    std::vector<std::string> ids = added_[folded_words(record.content)];
    for (const StoredRecord& stored : TRY(with_words_of(draft_.view(), record))) {
      if (stored.proposal.empty()) ids.push_back(stored.record.id);
    }
    for (const std::string& id : ids) {
      auto stored = TRY(draft_.find(id));
      if (!stored || !may_see(caller_, *stored)) continue;
      const Record& old = stored->record;
      if (!are_comparable(old, record) || !same_subject(old, record) || is_other_time(old, item) ||
          !same_words(old.content, record.content)) {
        continue;
      }
      if (old.expire_at && old.expire_at != record.expire_at && !can_gain(*stored, record)) continue;
      // One from the same source may have been retired there, beside a current one.
      if (!is_retired(old.status) || old.source != record.source) return stored;
    }
    return std::nullopt;
  }

  Result<ImportReceipt::Item> repeat(const StoredRecord& old, const Record& record) {
    ImportReceipt::Item item{Arrival::present, old.record.id};
    if (!can_gain(old, record) || with_repeat(old.record, record, {}) == old.record) return item;
    TRY(draft_repeat(draft_, old, record, {.source = record.source, .reason = reason_}));
    item.note = fmt("It repeats {}, which gains what is new in it.", quote(old.record.id));
    return item;
  }

  /// A guess from an item's wording does not change the level at which the user has saved that text.
  Result<ImportReceipt::Item> repeat_at_its_level(const StoredRecord& old, Record record) {
    record.privacy = old.record.privacy;
    ImportReceipt::Item item = TRY(repeat(old, record));
    if (old.record.privacy < Privacy::sensitive) {
      item.note = fmt("This health or money detail is saved already, and open to clients. `memoor private` closes {}.",
                      quote(old.record.id));
    }
    return item;
  }

  /// The page that the record came from, if it can lie there unchanged and disturb nothing. Otherwise empty.
  Result<std::string> page_for(const Record& record, const std::string& path) {
    if (path.empty()) return "";
    const auto target = draft_.target(draft_.side_for(record), path);
    if (!target || target->privacy > record.privacy || apply_policy(record, target->path, draft_.policy()) != record)
      return "";
    const auto prose = TRY(draft_.find(target->path));
    const StoredRecord page{.repo = draft_.side_for(record), .version = {.path = target->path}};
    return (prose && prose->version.plain) || !draft_.is_committed(page) ? "" : target->path;
  }

  Draft& draft_;
  const access::Client& caller_;
  const std::string& reason_;
  std::map<git::Id, bool> standing_commits_;
  /// The ids of the items so far, by their words.
  std::map<std::string, std::vector<std::string>> added_;
};

struct Queued {
  Incoming incoming;
  ImportReceipt::Item* result;
  std::optional<PersonalDetail> personal;
};

struct Import {
  Core& core;
  const access::Client& caller;
  std::string reason;
  bool dry_run = false;
  ImportReceipt receipt;

  Result<> plan(Draft& draft, std::span<Queued> items) const {
    Arrivals arrivals(draft, reason);
    for (const Queued& item : items) {
      auto result = arrivals.draft(item.incoming, item.personal.has_value());
      if (!result && !is_fault_of_item(result.error())) return std::unexpected(result.error());
      *item.result = result ? *std::move(result) : ImportReceipt::Item{.cause = result.error()};
      if (item.result->outcome == Arrival::added || item.result->outcome == Arrival::pending) {
        item.result->personal = item.personal;
      }
    }
    for (const Queued& item : items) {
      if (item.result->outcome == Arrival::added && !draft.hold().empty()) item.result->outcome = Arrival::pending;
    }
    return {};
  }

  /// A fault that shows only in the files, such as a page that Git ignores, is traced to its item by halving.
  Result<> land_all(std::span<Queued> items) {
    if (items.empty()) return {};
    auto landed = land(core, caller,
                       {.fingerprint = random_name(32), .dry_run = dry_run, .is_list = true, .plan = [&](Draft& draft) {
                          return plan(draft, items);
                        }});
    if (landed || !is_fault_of_item(landed.error())) {
      const Receipts receipts = TRY(audited(core, caller, {"IMPORT"}, std::move(landed)));
      if (!dry_run && !receipts.results.empty()) receipt.transactions.push_back(receipts.transaction_id);
      return {};
    }
    if (items.size() > 1) {
      TRY(land_all(items.first(items.size() / 2)));
      return land_all(items.subspan(items.size() / 2));
    }
    if (!std::exchange(items.front().incoming.path, {}).empty()) return land_all(items);
    *items.front().result = {.cause = landed.error()};
    return {};
  }
};

/// An item that names its level, as each line of an export does, has been decided on already.
std::optional<PersonalDetail> undecided_detail(const Json& item, const Record& record) {
  if (record.privacy >= Privacy::sensitive || !text_of(item, "privacy").empty()) return std::nullopt;
  return find_personal_detail(record, text_of(item, "source_path"));
}

/// A note's date may only say when its file was copied, and its name tells it from other notes.
bool has_date(const Json& item) {
  if (item.contains("source_path")) return false;
  return std::ranges::any_of(std::array{"recorded_at", "effective_at", "session_at", "created_at"},
                             [&](const char* name) { return !member(item, name).is_null(); });
}

Result<FieldChanges> read_overrides(Fields& fields) {
  FieldChanges overrides{.domain = fields.text("domain"),
                         .scope = fields.text("scope"),
                         .user_id = read_text(fields, "user_id"),
                         .privacy = fields.choice<Privacy>("privacy")};
  TRY(fields.finish());
  if (overrides.domain) overrides.domain = TRY(parse_domain(*overrides.domain));
  if (overrides.scope) overrides.scope = TRY(parse_scope(*overrides.scope));
  TRY(check_line("user_id", overrides.user_id.value_or(""), kMaxNameBytes));
  return overrides;
}

}  // namespace

Result<ImportReceipt> Transfer::import_records(const access::Client& caller, const Json& request) const {
  if (auto allowed = require_role(caller, access::Role::propose, "import"); !allowed) {
    TRY(audited(core_, caller, {"IMPORT"}, std::unexpected(std::move(allowed).error())));
  }
  Fields fields(or_empty(request));
  const Json* items = fields.json("memories");
  Import import{core_, caller, read_reason(fields), fields.flag("dry_run").value_or(false)};
  import.receipt.opens_personal = fields.flag("open_personal").value_or(false);
  const FieldChanges overrides = TRY(read_overrides(fields));
  if (items == nullptr || !items->is_array()) return fail(Code::invalid_request, "`memories` must be a list.");
  if (items->size() > kMaxTransactions) {
    return fail(Code::too_large, fmt("`memories` has {} items, and the limit is {}.", items->size(), kMaxTransactions),
                "Send them in several requests.");
  }
  TRY(refuse_secret("reason", import.reason));
  if (!import.dry_run) TRY(refuse_if_paused(core_));

  auto& results = import.receipt.results;
  results.resize(items->size());
  const auto policy = core_.vault->policy();
  vault::PerRepo<std::vector<Queued>> queues;
  for (size_t at = 0; at < results.size(); ++at) {
    auto incoming = read_incoming(caller, (*items)[at], overrides, *policy);
    if (!incoming) {
      results[at].cause = std::move(incoming).error();
      continue;
    }
    incoming->dated = has_date((*items)[at]);
    auto personal = undecided_detail((*items)[at], incoming->record);
    if (personal && !import.receipt.opens_personal) incoming->record.privacy = Privacy::sensitive;
    const RepoId side = policy->keeps_out_of_git(incoming->record.privacy) ? RepoId::private_store : RepoId::vault;
    queues[side].push_back({*std::move(incoming), &results[at], std::move(personal)});
  }
  // Of two copies of a text, the private one is the one to keep.
  TRY(import.land_all(queues[RepoId::private_store]));
  TRY(import.land_all(queues[RepoId::vault]));
  if (std::ranges::contains(results, Arrival::pending, &ImportReceipt::Item::outcome)) {
    import.receipt.status = TransactionStatus::pending;
  }
  if (import.dry_run) import.receipt.status = TransactionStatus::preview;
  return std::move(import.receipt);
}

Json to_json(const ImportReceipt& receipt) {
  Json results = Json::array();
  for (const ImportReceipt::Item& item : receipt.results) {
    Json& one = results.emplace_back(Json::object());
    one["outcome"] = name_of(item.outcome);
    if (!item.id.empty()) one["id"] = item.id;
    if (!item.note.empty()) one["note"] = item.note;
    if (item.personal) {
      one["personal"] = {{"topic", name_of(item.personal->topic)},
                         {"excerpt", item.personal->excerpt},
                         {"kept_private", !receipt.opens_personal}};
    }
    if (!item.cause) continue;
    one["code"] = name_of(item.cause->code);
    one["cause"] = trim(fmt("{} {}", item.cause->message, item.cause->hint));
  }
  return {{"status", name_of(receipt.status)}, {"transactions", receipt.transactions}, {"results", std::move(results)}};
}

}  // namespace memoor
