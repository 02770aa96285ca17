#include "vault/vault.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "record/layout.hpp"
#include "record/starter.hpp"
#include "sqlite/database.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor::vault {
namespace {

/// A long scan commits its results, and frees their memory, after this many files.
constexpr size_t kFilesAtOnce = 500;
/// Up to this many files are read so quickly that it is not worth reporting.
constexpr size_t kCatchingUpFrom = 20;

/// The folder to close for a user's note that lies in one of Memoor's folders. In `domains/` this is only the note's
/// own domain, if a rule can name it.
std::string place_to_close(std::string_view path) {
  const auto parts = split(path, '/');
  const std::string domain = join(std::span(parts).first(2), "/");
  return is_path_under(path, "domains") && is_valid_rule_path(domain) ? domain : std::string(parts.front());
}

/// The POLICY.md for an existing folder that Memoor opens for the first time, which is called adopting it. Gives
/// nothing if the folder has neither a history nor notes.
std::optional<std::string> policy_for_adopting(const Path& top, bool has_history) {
  bool has_notes = false;
  std::vector<std::string> closed;
  for (const std::string& path : list_pages(top)) {
    if (!is_in_memoor_folder(path)) {
      has_notes = true;
    } else if (const std::string folder = place_to_close(path); !std::ranges::contains(closed, folder)) {
      const auto text = read_page(top, path);
      if (!text || is_users_note(path, text->value_or(""))) closed.push_back(folder);
    }
  }
  if (!has_history && !has_notes && closed.empty()) return std::nullopt;
  for (const std::string_view file : {kIndexPath, kPolicyPath}) {
    const auto text = read_page(top, std::string(file)).value_or("");
    if (text && *text != starter_text(file)) closed.emplace_back(file);
  }
  EditorSettings editors = editor_settings_in(top);
  std::vector<std::string> ignored = editors.excluded("");
  for (const std::string& path : editors.hidden_in("")) {
    if (!std::ranges::contains(ignored, path)) ignored.push_back(path);
  }
  return adoption_policy(closed, ignored);
}

/// Whether a POLICY.md sets anything that Memoor knows. If not, it was written for another purpose.
bool sets_policy(std::string_view text) {
  static const RE2 setting(R"((?mi)^["']?(?:review|folders|commit[-_ ]sensitive|adopted|memoor_format)["']?\s*:)");
  return trim(text.substr(text.starts_with("\uFEFF") ? 3 : 0)).starts_with("---") && RE2::PartialMatch(text, setting);
}

Path adoption_rules_file(const Store& vault) {
  return git::scratch_in(vault.repository()->own_folder()) / "adoption.md";
}

Result<std::string> device_name(const Path& file) {
  const std::string kept(trim(TRY(read_file(file)).value_or("")));
  if (!kept.empty()) return file_stem(kept);
  std::string name = random_name(6);
  TRY(write_file(file, name + "\n"));
  return name;
}

/// If the user has a POLICY.md for another purpose, Memoor leaves it alone and puts the rules of adoption in `file`.
/// The file is written when Memoor first opens the repository, and is empty for any other vault.
Result<> write_adoption_rules(const Vault::Paths& paths, const Path& file) {
  if (std::error_code ignored; exists(file, ignored)) return {};
  const auto policy = read_page(paths.vault, std::string(kPolicyPath)).value_or("");
  const bool is_foreign = policy && !sets_policy(*policy) && read_file(paths.home.last_good_policy()) != policy;
  return write_file(file, is_foreign ? policy_for_adopting(paths.vault, false).value_or("") : "");
}

/// For a repository that disappears under a running server. The error names no path, since any client may get it.
std::unexpected<Error> missing_repository(RepoId repo) {
  if (repo == RepoId::private_store) {
    return fail(
        Code::unavailable,
        msg("vault.private_store_missing", "The private store is missing: state/private has been moved or deleted."),
        msg("vault.restore_private_store",
            "Memoor goes on by itself once the folder is back. A restart makes an empty one."));
  }
  return fail(Code::unavailable,
              msg("vault.missing", "The vault is missing: its folder has been moved, deleted or unmounted."),
              msg("vault.restore",
                  "Memoor goes on by itself once the folder is back. `memoor doctor` says where it should be."));
}

}  // namespace

Vault::Vault(const Paths& paths, PerRepo<Store> stores, sql::Database catalog, std::unique_ptr<PrivacyLedger> ledger,
             std::string device, const WallClock& clock)
    : paths_(paths),
      stores_(std::move(stores)),
      watchers_{{FolderWatcher(paths.vault), FolderWatcher(paths.home.private_store())}},
      ledger_(std::move(ledger)),
      policy_(paths.vault / kPolicyPath, paths.home, adoption_rules_file(stores_[RepoId::vault]), *ledger_),
      catalog_(std::move(catalog)),
      view_(catalog_, {{paths.vault, paths.home.private_store()}}, *ledger_, clock),
      group_(stores_, view_, records_, history_, hand_edits_, std::move(device)),
      views_(paths.home.catalog_db(), view_, recent_writes_) {
  for (const RepoId repo : kRepos) view_.history().use_repository(repo, stores_[repo].repository());
}

Result<std::unique_ptr<Vault>> Vault::open(const Paths& paths, Disk& disk, const WallClock& clock) {
  TRY(make_folders(paths.home.index()));
  PerRepo<Store> stores;
  stores[RepoId::vault] = TRY(Store::open(paths.vault, disk));
  stores[RepoId::private_store] = TRY(Store::open(paths.home.private_store(), disk));
  auto ledger = TRY(PrivacyLedger::open(paths.home.privacy_db(), paths.vault));
  auto catalog = TRY(open_catalog(paths.home.catalog_db()));
  auto device = TRY(device_name(paths.home.device_name()));
  std::unique_ptr<Vault> vault(
      new Vault(paths, std::move(stores), std::move(catalog), std::move(ledger), std::move(device), clock));
  TRY(vault->create_starter_files());
  TRY(vault->policy_.refresh());
  vault->share_policy();
  return vault;
}

Result<> Vault::create_starter_files() {
  Store& vault = stores_[RepoId::vault];
  const auto is_there = [&](const std::string& path) {
    const auto text = vault.read(path);
    return !text || text->has_value() || !vault.repository()->blob_at(vault.tip(), path).value_or("").empty();
  };
  TRY(write_adoption_rules(paths_, adoption_rules_file(vault)));
  // A vault with a policy has been set up before, so the user has removed any starter file that is missing.
  if (!is_there(std::string(kPolicyPath))) {
    const auto adoption = policy_for_adopting(paths_.vault, !vault.tip().empty());
    if (adoption) TRY(policy_.record_adoption(*adoption));
    std::vector<git::File> files;
    for (auto& [path, text] : starter_files()) {
      if (path == kPolicyPath) {
        text = adoption.value_or(text);
      } else if (is_there(path) || vault.repository()->ignores(path) || has_case_variant(paths_.vault, path)) {
        continue;
      }
      created_.push_back(path);
      files.push_back({std::move(path), std::move(text)});
    }
    TRY(vault.stage(files, "Memoor", plain_message("Lay out the vault")));
  }
  Store& private_store = stores_[RepoId::private_store];
  if (private_store.tip().empty()) TRY(private_store.stage({}, "Memoor", plain_message("Start the private records")));
  for (Store& store : stores_) {
    const auto published = store.publish(recent_writes_);
    TRY(store.settle());
    TRY(published);
  }
  return {};
}

Result<> Vault::reopen(RepoId repo) {
  Store& store = stores_[repo];
  std::error_code ignored;
  const Path git_folder = store.folder() / ".git";
  if (!exists(git_folder / "HEAD", ignored) && !is_regular_file(git_folder, ignored)) return missing_repository(repo);
  if (repo == RepoId::vault && !holds_vault(store.folder())) return missing_repository(repo);
  needs_full_scan_ = true;
  watchers_[repo] = FolderWatcher(store.folder());
  const Result<> opened = store.reopen();
  view_.history().use_repository(repo, store.repository());
  views_.close_idle();
  return opened;
}

Result<Snapshot> Vault::read() {
  if (!stores_[RepoId::vault].is_attached()) return missing_repository(RepoId::vault);
  return views_.take();
}

std::vector<Problem> Vault::blocking_problems() const {
  const Lock lock(mutex_);
  return blocking_problems_;
}

void Vault::share_policy() {
  std::vector<Problem> found;
  if (policy_.problem()) found.push_back(*policy_.problem());
  if (stores_[RepoId::vault].is_locked_out()) {
    found.push_back(
        {".git/index.lock", 1, msg("problem.locked", "This lock keeps all writes out. {}", git::kStuckLockAdvice)});
  }
  view_.use_policy(policy_.policy());
  views_.set_policy(policy_.policy());
  const Lock lock(mutex_);
  blocking_problems_ = std::move(found);
}

void Vault::await_listener() { const std::unique_lock lock(listener_mutex_, std::chrono::milliseconds(200)); }

Result<bool> Vault::reindex_stale() {
  const auto [pages, proposals] = privacy_.take_stale();
  for (const auto& [repo, path] : pages) {
    TRY(records_.set_signature(repo, path, 0));
    TRY(records_.index_file(repo, path));
  }
  for (const auto& [repo, transaction] : proposals) {
    const auto info = TRY(view_.history().transaction(transaction));
    if (info && info->state == TransactionState::pending) TRY(history_.add_proposal(repo, info->state, info->commit));
  }
  return !pages.empty() || !proposals.empty();
}

Result<> Vault::commit_catalog() {
  // Readers must not see a record until it has been checked against everything that the ledger learned in this pass.
  do {
    std::vector<FolderRule> rules = privacy_.take_lookalikes();
    std::erase_if(rules, [&](const FolderRule& rule) { return policy_.was_opened(rule.path); });
    rules.append_range(privacy_.take_renamed_folders());
    for (const FolderRule& rule : rules) {
      TRY(policy_.keep(rule));
      share_policy();
      TRY(privacy_.mark_stale(rule.path));
    }
  } while (TRY(reindex_stale()));
  TRY(ledger_->commit());
  const Lock lock(listener_mutex_);
  TRY(catalog_.run("COMMIT"));
  const Delta delta = records_.take_delta();
  if (!delta.removed.empty() || !delta.added.empty()) listener_(delta);
  return catalog_.run("BEGIN");
}

/// A change in the folder rules can change any record's domain or privacy. The setting "placement" holds a key of the
/// rules under which the files were last indexed.
Result<> Vault::follow_policy(Depth& depth) {
  const Result<> read = policy_.refresh();
  share_policy();
  TRY(read);
  const std::string placement = ledger_->identity() + folder_rules_key(view_.policy()) +
                                records_.read_editor_settings() +
                                skip_rules_key(paths_.vault, view_.policy(), *stores_[RepoId::vault].repository());
  if (depth != Depth::contents && TRY(view_.setting("placement")) == placement) return {};
  depth = std::max(depth, Depth::signatures);
  TRY(privacy_.remember_under_new_rules());
  TRY(records_.clear_signatures());
  for (const auto& pending : TRY(view_.history().transactions(TransactionState::pending, "", "", INT32_MAX))) {
    TRY(history_.remove_proposal(pending.id));
  }
  return set_catalog_setting(catalog_, "placement", placement);
}

Result<> Vault::follow_files(RepoId repo, Depth depth, const std::stop_token& stop, FolderWatcher::Coverage coverage) {
  auto changes = watchers_[repo].take(coverage);
  if (repo == RepoId::vault) {
    for (const std::string& path : changes.files) TRY(records_.check_for_link(path));
  }
  std::erase_if(changes.files, std::not_fn(is_record_path));
  std::erase_if(changes.folders, std::not_fn(is_record_folder));
  if (depth != Depth::events || changes.folders.contains("")) changes.folders = {""};
  std::vector<std::string> paths(changes.files.begin(), changes.files.end());
  for (const std::string& folder : changes.folders) {
    paths.append_range(TRY(records_.changed_pages(repo, folder, watchers_[repo])));
  }
  if (!changes.folders.empty()) TRY(records_.sort_by_history(paths));
  catching_up_ = paths.size() > kCatchingUpFrom;
  for (size_t first = 0; first < paths.size(); first += kFilesAtOnce) {
    if (stop.stop_requested())
      return fail(Code::unavailable, msg("common.stopping", "Memoor is stopping."),
                  msg("vault.try_after_start", "Try again once it has started."));
    for (const std::string& path : std::span(paths).subspan(first) | std::views::take(kFilesAtOnce))
      TRY(records_.index_file(repo, path));
    TRY(commit_catalog());
  }
  catching_up_ = false;
  return {};
}

Result<> Vault::refresh(Depth depth, const std::stop_token& stop, FolderWatcher::Coverage coverage) {
  // Fails harmlessly if no transaction is open.
  (void)catalog_.run("ROLLBACK");
  ledger_->roll_back();
  records_.take_delta();
  privacy_.begin_pass();
  for (const RepoId repo : kRepos) {
    if (!stores_[repo].is_attached()) TRY(reopen(repo));
  }
  if (!group_.reset() || needs_full_scan_) depth = std::max(depth, Depth::signatures);
  needs_full_scan_ = true;
  TRY(catalog_.run("BEGIN"));
  TRY(follow_policy(depth));
  for (const RepoId repo : kRepos) {
    TRY(stores_[repo].begin());
    if (depth == Depth::contents) TRY(history_.follow_history(repo, {}));
    const git::Id old_head = TRY(view_.history().head(repo));
    const bool moved = old_head != stores_[repo].tip();
    TRY(history_.follow_history(repo, stores_[repo].tip()));
    if (repo == RepoId::vault) TRY(hand_edits_.refresh(old_head, depth != Depth::events));
    TRY(follow_files(repo, depth, stop, coverage));
    if (moved || depth != Depth::events) TRY(history_.follow_proposals(repo));
  }
  TRY(commit_catalog());
  recent_writes_.mark_catalogued();
  needs_full_scan_ = false;
  return {};
}

Result<> Vault::close(const std::set<std::string>& ids) {
  for (const std::string& id : ids) TRY(privacy_.close(id));
  return {};
}

Result<> Vault::release(std::span<const std::string> paths, std::span<const StoredRecord> records) {
  return group_.run([&]() -> Result<> {
    for (const std::string& path : paths) TRY(policy_.release(path));
    share_policy();
    for (const StoredRecord& stored : records) {
      TRY(ledger_->release(stored.version,
                           apply_policy(stored.version.record, stored.version.path, view_.policy()).privacy));
    }
    // A page with no record, such as one with only a title so far, is remembered under its path.
    for (const std::string& page : TRY(view_.pages_without_records())) {
      if (std::ranges::any_of(paths, std::bind_front(is_path_under, page)))
        TRY(ledger_->release({page, "", {.id = page}}, Privacy::open));
    }
    // This makes the next refresh index every file again.
    return set_catalog_setting(catalog_, "placement", "");
  });
}

Result<std::optional<StoredRecord>> Vault::current(std::string_view id) {
  auto known = TRY(view_.find(id));
  if (!known || stores_[known->repo].is_staged(known->version.path)) return known;
  TRY(records_.index_file(known->repo, known->version.path));
  return view_.find(id);
}

Result<> Vault::publish() {
  Result<> published = group_.run([&]() -> Result<> {
    // A withdrawn record must be saved in the private store before it leaves the vault.
    for (const RepoId repo : {RepoId::private_store, RepoId::vault}) {
      const auto written = TRY(stores_[repo].publish(recent_writes_));
      for (const auto& [path, signature] : written) TRY(records_.set_signature(repo, path, signature));
    }
    TRY(commit_catalog());
    recent_writes_.mark_catalogued();
    return {};
  });
  share_policy();
  return published;
}

Result<> Vault::settle() {
  for (Store& store : stores_) TRY(store.settle());
  return {};
}

Result<> Vault::erase_deleted_from_catalog() {
  TRY(catalog_.run("DELETE FROM tallies WHERE total = 0"));
  TRY(catalog_.run("COMMIT"));
  return sql::erase_deleted(catalog_);
}

}  // namespace memoor::vault
