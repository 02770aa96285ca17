#include "transfer/importer.hpp"

#include <algorithm>
#include <ranges>

#include "memory/same_fact.hpp"
#include "memory/visibility.hpp"
#include "memory/write/operations.hpp"
#include "record/file_names.hpp"
#include "record/layout.hpp"
#include "record/readable_text.hpp"
#include "record/record.hpp"
#include "record/secrets.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::RepoId;
using vault::StoredRecord;

constexpr size_t kMaxImportedVersions = 1'000;

/// An item after every check that needs no snapshot of the vault.
struct PreparedItem {
  /// With every default filled in, and always an id.
  Record record;
  /// If false, the id is made from the record's content, so that it is the same in every import.
  bool has_id = false;
  bool has_date = false;
  /// Whether its `recorded_at` is only the time of the import.
  bool is_dated_now = false;
  /// The page to put it on if possible, or empty.
  std::string path;
  /// If set, the record's privacy level is only a guess.
  std::optional<PersonalDetail> personal;
  std::vector<ImportItem::Reading> other_readings;
  std::vector<Result<ExportedVersion>> history;
  ImportReceipt::Item* result = nullptr;
};

/// The digest differs for each client but an owner, so that a taken id never confirms a guess at a hidden text.
std::string content_digest(const access::Client& caller, const Record& record) {
  const Json identity = {caller.is_owner() ? "" : caller.name,
                         record.user_id,
                         record.scope,
                         record.title,
                         text_key(record.content.empty() ? record.other_fields : record.content),
                         record.domain == kSessionsDomain,
                         is_retired(record.status),
                         record.expire_at.transform(format_timestamp).value_or("")};
  return sha256(dump(identity)).substr(0, 12);
}

std::string generated_import_id(const access::Client& caller, const Record& record) {
  return "i-" + content_digest(caller, record);
}

/// The path, if it is safe as a page for this record.
std::string usable_path(const std::string& path, const Record& record) {
  const std::string retired = fmt("{}/", kRetiredFolder);
  const std::string prefix = is_retired(record.status) && path.starts_with(retired) ? retired : "";
  const auto page = parse_target(std::string_view(path).substr(prefix.size()));
  return page ? prefix + *page : "";
}

Result<PreparedItem> prepare(const access::Client& caller, ImportItem item, const ImportRequest& request,
                             const Policy& policy, Instant time) {
  Record record;
  if (const auto* addition = std::get_if<Transaction>(&item.memory)) {
    record = new_record(caller, *addition, {}, time);
    record.id = addition->record_id;
  } else {
    TRY(require_role(caller, access::Role::owner, "restore a record"));
    record = std::get<Record>(std::move(item.memory));
    if (!record.starts()) record.recorded_at = Timestamp{time};
  }
  if (!item.other_fields.empty()) {
    record.other_fields = std::move(item.other_fields);
    // A key and its value can be a secret together.
    const std::string header = render_block({.id = "fields", .other_fields = record.other_fields});
    TRY(refuse_secret("fields", header));
    // Fields such as `private: true` raise the privacy level.
    for (const PageEntry& entry : parse_page("fields.md", header).entries) {
      if (entry.record.privacy > Privacy::internal) record.privacy = std::max(record.privacy, entry.record.privacy);
    }
  }
  record.privacy = std::max(record.privacy, request.min_privacy);
  if (record.domain.empty()) record.domain = apply_policy(record, "", {}).domain;
  record = apply_policy(record, folder_of_record(record) + "/new.md", policy);

  PreparedItem prepared{.has_id = !record.id.empty(),
                        .has_date = item.has_date,
                        .is_dated_now = record.recorded_at == Timestamp{time},
                        .other_readings = std::move(item.other_readings)};
  if (!prepared.has_id) record.id = generated_import_id(caller, record);
  if (caller.is_owner() && !item.path.empty()) {
    TRY(refuse_secret("path", item.path));
    prepared.path = usable_path(item.path, record);
  }
  // If the item names its level, as each line of an export does, the user has already decided.
  if (record.privacy < Privacy::sensitive && !item.has_privacy) {
    Record whole = record;
    if (const std::string properties = properties_text(record); !properties.empty()) whole.content += "\n" + properties;
    prepared.personal = find_personal_detail(whole, item.source_path);
  }
  if (prepared.personal && !request.open_personal) record.privacy = Privacy::sensitive;
  prepared.history = std::move(item.history);
  for (Result<ExportedVersion>& version : prepared.history) {
    if (version) version->record.privacy = std::max(version->record.privacy, request.min_privacy);
  }
  prepared.record = std::move(record);
  return prepared;
}

bool is_item_error(const Error& error) {
  return std::ranges::contains(std::array{Code::invalid_request, Code::forbidden, Code::too_large,
                                          Code::path_outside_vault, Code::unreadable_file},
                               error.code);
}

/// `content_digest` ignores dates, so the same text at another time needs this in its id too.
std::string date_digest(const Record& record) {
  std::string dates;
  for (const auto& date : {record.recorded_at, record.effective_at, record.session_at}) {
    dates += date.transform(format_timestamp).value_or("") + ' ';
  }
  return sha256(dates).substr(0, 6);
}

/// Drafts the items of one repository.
class ItemDrafter {
 public:
  ItemDrafter(Draft& draft, const std::string& reason) : draft_(draft), caller_(draft.caller()), reason_(reason) {}

  Result<ImportReceipt::Item> draft(PreparedItem item) {
    const bool is_level_guessed = item.personal.has_value();
    TRY(adopt_imported_reading(item));
    Record& record = item.record;
    TRY(draft_.check_limits(record));
    IdState state = TRY(id_state(item));
    if (state == IdState::taken && item.has_date && !item.has_id) {
      // An earlier import may have found the id taken by another text.
      const std::string id = std::exchange(record.id, record.id + "-" + content_digest(caller_, record));
      state = TRY(id_state(item));
      if (state == IdState::unused || state == IdState::taken) {
        record.id = id + "-" + date_digest(record);
        state = TRY(id_state(item));
      }
    }
    Message note;
    if (state == IdState::taken) {
      record.id += "-" + content_digest(caller_, record);
      state = TRY(id_state(item));
      if (caller_.is_owner())
        note = msg("import.id_taken", "Its id names another text here, so it is kept as {}.", quote(record.id));
    }
    if (state == IdState::proposed) return ImportReceipt::Item{ImportOutcome::pending, record.id};
    const bool is_earlier_item = std::ranges::contains(added_[folded_words(record.content)], record.id);
    if (!item.has_id && !record.content.empty() && (state == IdState::unused || is_earlier_item)) {
      if (const auto duplicate = TRY(find_duplicate(item))) {
        return is_level_guessed ? repeat_at_its_level(*duplicate, record) : repeat(*duplicate, record);
      }
    }
    // A record from an earlier import stays as the user left it, unless this import asks for a private level.
    if (state == IdState::same_item && !item.has_id && !is_level_guessed && record.privacy > Privacy::internal) {
      if (const auto existing = TRY(draft_.find(record.id)); existing && may_see(caller_, *existing)) {
        Record raised = existing->record;
        raised.privacy = record.privacy;
        return repeat(*existing, raised);
      }
    }
    if (state != IdState::unused) return ImportReceipt::Item{ImportOutcome::present, record.id};
    const std::string& name = item.has_id ? record.id : record.title.empty() ? record.content : record.title;
    const StoredRecord stored = TRY(draft_.create(record, TRY(page_for(record, item.path)), name));
    added_[folded_words(record.content)].push_back(record.id);
    TRY(draft_.add_step(Operation::add, Outcome::added, nullptr, &stored, record.source, reason_));
    note = concatenate(note, TRY(restore_history(item)));
    Record fields = stored.record;
    fields.content.clear();
    if (item.is_dated_now) fields.recorded_at.reset();
    return ImportReceipt::Item{ImportOutcome::added, record.id, {}, std::move(note), {}, std::move(fields)};
  }

 private:
  /// What an item's id names in the vault: nothing, this item, the caller's proposal of this item, or another record.
  enum class IdState { unused, same_item, proposed, taken };

  /// For the record that was just added. Gives a note if some of its history is left out.
  Result<Message> restore_history(const PreparedItem& item) {
    if (item.history.empty()) return Message();
    if (!caller_.is_owner()) return msg("import.history_needs_owner", "Only the owner can import earlier versions.");
    const size_t restored_before = draft_.restored().size();
    size_t left_out = 0;
    for (Result<ExportedVersion> version : item.history | std::views::drop(1) | std::views::reverse) {
      if (version) {
        version->record.id = item.record.id;
        if (version->record.domain.empty()) version->record.domain = item.record.domain;
      }
      if (!version || !TRY(draft_.restore(version->record, version->origin))) ++left_out;
    }
    if (const auto& latest = item.history.front(); latest && draft_.restored().size() > restored_before) {
      draft_.steps().back().metadata.origin = serialize(latest->origin);
    }
    if (left_out == 0) return Message();
    return msg(
        "import.versions_left_out",
        "Of its earlier versions, {} had to be left out for holding a secret, being private or being unreadable.",
        left_out);
  }

  /// Whether an item is about another time than a record with the same words. One line of a list under two dates is two
  /// facts, but the date of a titled or long text may only say when it was exported.
  bool is_other_time(const Record& old, const PreparedItem& item) const {
    constexpr size_t kMaxLineOfListBytes = 200;
    if (!item.has_date || item.has_id) return false;
    const Record& record = item.record;
    const Instant time = draft_.time();
    const StoredRecord stored{.record = old, .time = time};
    const bool is_line_of_list =
        old.source == record.source && record.title.empty() && record.content.size() <= kMaxLineOfListBytes;
    return is_line_of_list ? !same_time(stored, record, true, time) : !may_share_time(stored, record, time);
  }

  bool is_same_item(const Record& old, const PreparedItem& item) const {
    const Record& record = item.record;
    return old.user_id == record.user_id &&
           (old.content == record.content || text_key(old.content) == text_key(record.content)) &&
           !is_other_time(old, item);
  }

  Result<IdState> id_state(const PreparedItem& item) {
    const Record& record = item.record;
    const auto existing = TRY(draft_.find(record.id));
    if (existing && !may_see(caller_, *existing) && existing->record.client != caller_.name) return IdState::taken;
    if (existing && is_same_item(existing->record, item)) return IdState::same_item;
    for (const StoredRecord& proposed : TRY(draft_.view().proposals_for(record.id))) {
      if (proposed.audience != caller_.name) continue;
      return is_same_item(proposed.record, item) ? IdState::proposed : IdState::taken;
    }
    auto past = TRY(draft_.view().history().past_versions(record.id, kMaxImportedVersions));
    std::erase_if(past, [&](const vault::PastVersion& one) {
      const Record& old = one.version.record;
      const bool may_know = caller_.is_owner() || old.client == caller_.name ||
                            (existing && caller_.sees(apply_policy(old, one.version.path, draft_.policy())));
      return !may_know || !is_same_item(old, item);
    });
    if (existing) return past.empty() ? IdState::taken : IdState::same_item;
    // A record that the user removed is not added again, unless it was removed by undoing its import.
    for (const vault::PastVersion& one : past) {
      if (TRY(is_in_effect(one.commit))) return IdState::same_item;
    }
    return IdState::unused;
  }

  /// If an ambiguous line was imported in another reading before, makes the item that one, so that it is not added
  /// twice.
  Result<> adopt_imported_reading(PreparedItem& item) {
    if (item.has_id || item.other_readings.empty() || TRY(id_state(item)) != IdState::unused) return {};
    for (const auto& [title, content] : item.other_readings) {
      PreparedItem other{.record = item.record, .has_date = item.has_date};
      other.record.title = title;
      other.record.content = content;
      other.record.id = generated_import_id(caller_, other.record);
      if (std::ranges::contains(added_[folded_words(content)], other.record.id) ||
          TRY(id_state(other)) != IdState::same_item)
        continue;
      item.record = std::move(other.record);
      break;
    }
    return {};
  }

  /// Whether a commit is neither an undo nor undone, and did more than restore history.
  Result<bool> is_in_effect(const git::Id& id) {
    const auto [cached, is_new] = commits_in_effect_.try_emplace(id, true);
    if (!is_new) return cached->second;
    for (const RepoId side : vault::kRepos) {
      const auto commit = TRY(draft_.view().repository(side))->commit(id);
      if (commit && vault::is_restoration(commit->message)) cached->second = false;
      const auto note = commit ? vault::parse_commit_metadata(commit->message) : std::nullopt;
      if (note)
        cached->second = note->undoes.empty() && TRY(draft_.view().history().undone_by(note->transaction)).empty();
    }
    return cached->second;
  }

  /// Whether this transaction can add a duplicate item's new fields to the old record.
  bool can_merge_into(const StoredRecord& old, const Record& record) {
    return is_live_at(old.record, draft_.time()) && is_live_at(record, draft_.time()) &&
           old.repo <= draft_.repo_for(record) && draft_.check_changeable(old);
  }

  /// A record with the same words, which the user may have retired since.
  Result<std::optional<StoredRecord>> find_duplicate(const PreparedItem& item) {
    const Record& record = item.record;
    std::vector<std::string> ids = added_[folded_words(record.content)];
    for (const StoredRecord& stored : TRY(find_by_words(draft_.view(), record))) {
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
      if (old.expire_at && old.expire_at != record.expire_at && !can_merge_into(*stored, record)) continue;
      // The source itself may hold both a retired and a current copy, and then both are imported.
      if (!is_retired(old.status) || old.source != record.source) return stored;
    }
    return std::nullopt;
  }

  Result<ImportReceipt::Item> repeat(const StoredRecord& old, const Record& record) {
    ImportReceipt::Item item{ImportOutcome::present, old.record.id};
    if (!can_merge_into(old, record) || with_repeat(old.record, record, {}) == old.record) return item;
    TRY(draft_repeat(draft_, old, record, {.source = record.source, .reason = reason_}));
    item.note = msg("import.repeats", "It repeats {}, which gains what is new in it.", quote(old.record.id));
    return item;
  }

  /// A guess from an item's wording does not change the level at which the user has saved that text.
  Result<ImportReceipt::Item> repeat_at_its_level(const StoredRecord& old, Record record) {
    record.privacy = old.record.privacy;
    ImportReceipt::Item item = TRY(repeat(old, record));
    if (old.record.privacy < Privacy::sensitive) {
      item.note = msg("import.already_open",
                      "This health or money detail is saved already, and open to clients. `memoor private` closes {}.",
                      quote(old.record.id));
    }
    return item;
  }

  /// The record's original page, if writing it there changes neither the record nor the user's text. Otherwise empty.
  Result<std::string> page_for(const Record& record, const std::string& path) {
    if (path.empty()) return "";
    const auto target = draft_.target(draft_.repo_for(record), path);
    if (!target || target->privacy > record.privacy || apply_policy(record, target->path, draft_.policy()) != record)
      return "";
    const auto prose = TRY(draft_.find(target->path));
    const StoredRecord page{.repo = draft_.repo_for(record), .version = {.path = target->path}};
    return (prose && prose->version.plain) || !draft_.is_committed(page) ? "" : target->path;
  }

  Draft& draft_;
  const access::Client& caller_;
  const std::string& reason_;
  std::map<git::Id, bool> commits_in_effect_;
  /// The ids of the items so far, by their words.
  std::map<std::string, std::vector<std::string>> added_;
};

struct ImportBatch {
  const Pipeline& pipeline;
  const access::Client& caller;
  std::string reason;
  bool dry_run = false;
  ImportReceipt receipt;

  Result<> plan(Draft& draft, std::span<PreparedItem> items) const {
    ItemDrafter drafter(draft, reason);
    for (const PreparedItem& item : items) {
      auto result = drafter.draft(item);
      if (!result && !is_item_error(result.error())) return std::unexpected(result.error());
      *item.result = result ? *std::move(result) : ImportReceipt::Item{.cause = result.error()};
      if (item.result->outcome == ImportOutcome::added || item.result->outcome == ImportOutcome::pending) {
        item.result->personal = item.personal;
      }
    }
    if (draft.approval_reason().empty()) return {};
    for (const PreparedItem& item : items) {
      if (item.result->outcome == ImportOutcome::added) item.result->outcome = ImportOutcome::pending;
    }
    return {};
  }

  /// Some errors, such as a page that Git ignores, appear only at the commit. A binary search then finds the item.
  Result<> apply(std::span<PreparedItem> items) {
    if (items.empty()) return {};
    auto applied = pipeline.apply(
        caller, {.fingerprint = random_name(32), .dry_run = dry_run, .is_list = true, .plan = [&](Draft& draft) {
                   return plan(draft, items);
                 }});
    if (applied || !is_item_error(applied.error())) {
      const Receipts receipts = TRY(pipeline.audited(caller, {"IMPORT"}, std::move(applied)));
      if (!dry_run && !receipts.results.empty()) receipt.transactions.push_back(receipts.transaction_id);
      return {};
    }
    if (items.size() > 1) {
      TRY(apply(items.first(items.size() / 2)));
      return apply(items.subspan(items.size() / 2));
    }
    if (!std::exchange(items.front().path, {}).empty()) return apply(items);
    *items.front().result = {.cause = applied.error()};
    return {};
  }
};

}  // namespace

Result<ImportReceipt> Importer::import_items(const access::Client& caller, Result<ImportRequest> request) const {
  const auto check = [&]() -> Result<> {
    TRY(require_role(caller, access::Role::propose, "import"));
    if (!request) return std::unexpected(request.error());
    TRY(refuse_secret("reason", request->reason));
    return request->dry_run ? Result<>() : registry_.refuse_if_paused();
  };
  if (const auto checked = check(); !checked)
    TRY(pipeline_.audited(caller, {"IMPORT"}, std::unexpected(checked.error())));

  ImportBatch batch{pipeline_, caller, request->reason, request->dry_run, {.opens_personal = request->open_personal}};
  auto& results = batch.receipt.results;
  results.resize(request->items.size());
  const auto policy = reader_.vault().policy();
  vault::PerRepo<std::vector<PreparedItem>> queues;
  for (size_t at = 0; at < results.size(); ++at) {
    auto item = std::move(request->items[at]).and_then([&](ImportItem parsed) {
      return prepare(caller, std::move(parsed), *request, *policy, reader_.now());
    });
    if (!item) {
      results[at].cause = std::move(item).error();
      continue;
    }
    item->result = &results[at];
    const RepoId side = policy->keeps_out_of_git(item->record.privacy) ? RepoId::private_store : RepoId::vault;
    queues[side].push_back(*std::move(item));
  }
  // Private items go first, so that the private copy of a repeated text is the one that is kept.
  TRY(batch.apply(queues[RepoId::private_store]));
  TRY(batch.apply(queues[RepoId::vault]));
  if (std::ranges::contains(results, ImportOutcome::pending, &ImportReceipt::Item::outcome)) {
    batch.receipt.status = TransactionStatus::pending;
  }
  if (batch.dry_run) batch.receipt.status = TransactionStatus::preview;
  return std::move(batch.receipt);
}

}  // namespace memoor
