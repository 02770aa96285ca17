// Staging transactions in the vault, and publishing them.

#include <algorithm>

#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "vault/edited.hpp"

namespace memoor::vault {
namespace {

/// Each commit stores its audit file whole, so a new one is started at this size.
constexpr size_t kAuditFileBytes = 16'384;

std::string audit_lines(const Note& note, const git::Id& parent, Instant time) {
  std::string lines;
  for (const Step& step : note.steps) {
    Json line;
    line["time"] = format_instant(time);
    line["id"] = note.transaction;
    line["caller"] = note.client;
    line["target"] = step.id;
    line["operation"] = step.operation;
    line["result"] = step.outcome;
    line["parent"] = parent;
    if (!note.approved_by.empty()) line["approved_by"] = note.approved_by;
    lines += dump(line) + "\n";
  }
  return lines;
}

}  // namespace

Result<std::vector<git::File>> Vault::edits_by_hand(const Landing& landing) {
  Store& store = stores_[landing.side];
  std::vector<git::File> edited;
  for (const git::File& file : landing.files) {
    TRY(check_writable(view_, store, landing.side, file.path));
    if (!TRY(store.is_committed(file.path))) edited.emplace_back(file.path, TRY(store.read(file.path)));
  }
  return edited;
}

Result<> Vault::check(const Landing& landing) {
  for (const Step& step : landing.note.steps) {
    // A proposal or an undo may be older than the record's privacy.
    if (landing.side == Side::vault && view_.policy().keeps_out_of_git(TRY(ledger_->level_of(step.id)))) {
      return fail(Code::forbidden,
                  fmt("The record {} has been made private, so its text must stay out of Git.", quote(step.id)),
                  "Change it where it is kept now, or add it again under another id.");
    }
  }
  return edits_by_hand(landing).transform([](const auto&) {});
}

Result<> Vault::commit_edits_by_hand(const Landing& landing) {
  const auto edited = TRY(edits_by_hand(landing));
  if (edited.empty()) return {};
  Store& store = stores_[landing.side];
  return cataloguer_.follow_history(landing.side,
                                    TRY(store.stage(edited, "owner", plain_message("Save edits made by hand"))));
}

Result<> Vault::add_audit_lines(Landing& landing) {
  Store& store = stores_[landing.side];
  const Instant time = now();
  auto& [month, number] = audit_files_[landing.side];
  if (const std::string current = format_date(time).substr(0, 7); month != current)
    audit_files_[landing.side] = {current, 1};
  for (;; ++number) {
    const std::string path = fmt("audit/{}/{}-{:04}.jsonl", month, device_, number);
    if (landing.side == Side::vault && store.repository()->ignores(path)) return {};
    std::error_code missing;
    if (const auto size = file_size(store.folder() / path, missing); !missing && size >= kAuditFileBytes) continue;
    const std::string text = TRY(store.read(path)).value_or("");
    if (text.size() >= kAuditFileBytes || !TRY(store.is_committed(path))) continue;
    landing.files.push_back({path, text + audit_lines(landing.note, store.tip(), time)});
    return {};
  }
}

Result<git::Id> Vault::staging(const std::function<Result<git::Id>()>& step) {
  TRY(group_);
  auto result = step();
  if (!result) group_ = std::unexpected(result.error());
  return result;
}

Result<git::Id> Vault::stage(Landing landing) {
  Store& store = stores_[landing.side];
  const size_t pages = landing.files.size();
  TRY(add_audit_lines(landing));
  const Note& note = landing.note;
  if (!note.approved_by.empty()) store.stage_removal(std::string(git::kPendingPrefix) + note.transaction);
  git::Id id = TRY(store.stage(landing.files, note.client, write_note(note)));

  // Read from the staged commit, so the catalog holds what Git does.
  const git::Commit commit = TRY(store.repository()->commit(id));
  const std::vector<Edit> edits = TRY(edits_of(*store.repository(), commit));
  TRY(cataloguer_.add_commit(landing.side, commit, edits));
  for (const auto& [record, before, after] : edits) {
    // Only the owner can make or approve a transaction that lowers a level.
    const bool lowers = before && after && after->record.privacy < before->record.privacy;
    if (lowers && landing.side == Side::vault)
      TRY(ledger_->release(*after, place(after->record, after->path, view_.policy()).privacy));
  }
  for (const git::File& file : std::span(landing.files).first(pages)) {
    TRY(cataloguer_.put_page(landing.side, file.path, file.bytes, {.modified = commit.time}));
  }
  return id;
}

/// Edits by hand are not committed first, since they may be the very text that is made private.
Result<> Vault::withdraw(Withdrawal withdrawal, const std::string& client) {
  if (withdrawal.records.empty()) return {};
  Landing departure{Side::vault, {"tx-" + random_name(14), client}, std::move(withdrawal.departures)};
  for (const Version& version : withdrawal.records) {
    // Git need not learn of a record that it has never had.
    if (TRY(view_.is_in_history(version.record.id)))
      departure.note.steps.push_back({std::string(kWithdrawal), version.record.id, "archived"});
  }
  for (const git::File& file : departure.files) TRY(forget_edit(view_, file.path));
  departure.note.is_list = departure.note.steps.size() > 1;
  if (departure.note.steps.empty()) {
    TRY(commit_files(departure.files, client, "Save edits made by hand"));
    for (const git::File& file : departure.files)
      TRY(cataloguer_.put_page(Side::vault, file.path, file.bytes, {.modified = now()}));
  } else {
    TRY(stage(std::move(departure)));
  }
  for (const auto& files : withdrawal.arrivals)
    TRY(commit_files(files, client, "Bring a version over from the vault", Side::state));
  return {};
}

Result<> Vault::finish_withdrawals() {
  Withdrawal withdrawal = TRY(plan_unfinished_withdrawal(view_, stores_[Side::vault]));
  TRY(staging([&] { return withdraw(std::move(withdrawal), "Memoor").transform([] { return git::Id(); }); }));
  return {};
}

Result<git::Id> Vault::commit(Landing landing) {
  return staging([&]() -> Result<git::Id> {
    TRY(withdraw(std::exchange(landing.withdrawal, {}), landing.note.client));
    TRY(commit_edits_by_hand(landing));
    return stage(std::move(landing));
  });
}

Result<git::Id> Vault::propose(const Landing& landing) {
  return staging([&]() -> Result<git::Id> {
    Store& store = stores_[landing.side];
    TRY(commit_edits_by_hand(landing));
    const Note& note = landing.note;
    const std::string branch = std::string(git::kPendingPrefix) + note.transaction;
    git::Id id = store.tip();
    if (!landing.withdrawal.records.empty()) {
      // Nothing moves before the approval, but the proposal's diff needs the records as they are.
      std::vector<git::File> pages;
      pages.reserve(landing.withdrawal.pages.size());
      for (const auto& [path, text] : landing.withdrawal.pages) pages.push_back({path, text});
      id = TRY(store.stage_aside(branch, id, pages, note.client, plain_message("Copy records from the vault")));
    }
    id = TRY(store.stage_aside(branch, id, landing.files, note.client, write_note(note)));
    TRY(cataloguer_.put_proposal(landing.side, Stage::pending, id));
    return id;
  });
}

Result<> Vault::reject(const TransactionEntry& pending, const Note& note) {
  TRY(staging([&]() -> Result<git::Id> {
    Store& store = stores_[pending.side];
    git::Id id = TRY(store.stage_aside(std::string(git::kRejectedPrefix) + pending.id, pending.commit, {}, "owner",
                                       write_note(note)));
    store.stage_removal(std::string(git::kPendingPrefix) + pending.id);
    TRY(cataloguer_.put_proposal(pending.side, Stage::rejected, id));
    return id;
  }));
  return {};
}

Result<> Vault::forget_rejected(const TransactionEntry& rejected) {
  for (const auto prefix : {git::kPendingPrefix, git::kRejectedPrefix}) {
    stores_[rejected.side].stage_removal(std::string(prefix) + rejected.id);
  }
  return cataloguer_.drop_proposal(rejected.id);
}

Result<> Vault::commit_files(std::span<const git::File> files, const std::string& author, std::string_view subject,
                             Side side) {
  TRY(staging([&]() -> Result<git::Id> {
    git::Id id = TRY(stores_[side].stage(files, author, plain_message(subject)));
    return cataloguer_.follow_history(side, id).transform([&] { return id; });
  }));
  return {};
}

Result<> Vault::forget_audit(Instant before) {
  namespace fs = std::filesystem;
  const std::string first_kept = fmt("audit/{}", format_date(before).substr(0, 7));
  for (const Side side : kSides) {
    Store& store = stores_[side];
    std::vector<git::File> old;
    std::error_code error;
    for (fs::recursive_directory_iterator at(store.folder() / "audit", error), end; !error && at != end;
         at.increment(error)) {
      const std::string path = at->path().lexically_relative(store.folder());
      if (path.starts_with("audit/2") && path.ends_with(".jsonl") && path < first_kept &&
          store.is_committed(path) == true) {
        old.push_back({path});
      }
    }
    if (!old.empty()) TRY(commit_files(old, "Memoor", "Remove audit lines past their retention", side));
  }
  return {};
}

Result<> Vault::publish() {
  const auto save = [&]() -> Result<> {
    // A record that moves must be saved in the private store before it leaves the vault.
    for (const Side side : {Side::state, Side::vault}) {
      const auto written = TRY(stores_[side].publish(rewrites_));
      for (const auto& [path, signature] : written) TRY(cataloguer_.sign(side, path, signature));
    }
    TRY(flush_catalog());
    rewrites_.mark_catalogued();
    return {};
  };
  if (group_) group_ = save();
  note_obstacles();
  return group_;
}

Result<> Vault::settle() {
  for (Store& store : stores_) TRY(store.settle());
  return {};
}

bool Vault::is_settled() const { return std::ranges::all_of(stores_, &Store::is_settled); }

}  // namespace memoor::vault
