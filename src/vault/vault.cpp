// Opening the vault, lending views of it, and following what other programs do to it.

#include "vault/vault.hpp"

#include <ranges>

#include "record/layout.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "vault/adoption.hpp"
#include "vault/edited.hpp"
#include "vault/links.hpp"
#include "vault/pages.hpp"
#include "vault/presence.hpp"
#include "vault/scan.hpp"

namespace memoor::vault {
namespace {

constexpr size_t kMaxViews = 6;
/// A long scan shows its results, and frees their memory, after this many files.
constexpr size_t kFilesAtOnce = 500;
/// Reading up to this many is over before anyone could act on being told.
constexpr size_t kFilesUnnoticed = 20;

Path catalog_file(const Vault::Places& places) { return places.index / "catalog.db"; }
Path private_folder(const Vault::Places& places) { return places.state / "private"; }
Path underlay_file(const Store& vault) { return git::scratch_in(vault.repository()->own_folder()) / "adoption.md"; }

Result<std::string> device_name(const Path& file) {
  const std::string kept(trim(TRY(read_file(file)).value_or("")));
  if (!kept.empty()) return file_stem(kept);
  std::string name = random_name(6);
  TRY(write_file(file, name + "\n"));
  return name;
}

/// A POLICY.md that the user wrote for another purpose is left as it is, and the rules of adoption go in this file. It
/// is written when Memoor first meets the repository, and is empty in any other vault.
Result<> write_underlay(const Vault::Places& places, const Path& file) {
  if (std::error_code ignored; exists(file, ignored)) return {};
  const auto policy = read_page(places.vault, std::string(kPolicyPath)).value_or("");
  const bool is_foreign =
      policy && !sets_policy(*policy) && read_file(StandingPolicy::last_good_file(places.state)) != policy;
  return write_file(file, is_foreign ? policy_for_adopting(places.vault, false).value_or("") : "");
}

}  // namespace

Vault::Vault(const Places& places, BySide<Store> stores, sql::Database catalog, std::unique_ptr<PrivacyLedger> ledger)
    : places_(places),
      stores_(std::move(stores)),
      watchers_{{Watcher(places.vault), Watcher(private_folder(places))}},
      ledger_(std::move(ledger)),
      standing_(places.vault / kPolicyPath, places.state, underlay_file(stores_[Side::vault]), *ledger_),
      view_(std::move(catalog), {{places.vault, private_folder(places)}}, *ledger_) {
  for (const Side side : kSides) view_.use(side, stores_[side].repository());
}

Result<std::unique_ptr<Vault>> Vault::open(const Places& places) {
  TRY(make_folders(places.index));
  BySide<Store> stores;
  stores[Side::vault] = TRY(Store::open(places.vault));
  stores[Side::state] = TRY(Store::open(private_folder(places)));
  auto ledger = TRY(PrivacyLedger::open(places.state / "privacy.db", places.vault));
  auto vault =
      std::make_unique<Vault>(places, std::move(stores), TRY(open_catalog(catalog_file(places))), std::move(ledger));
  vault->device_ = TRY(device_name(places.state / "device"));
  TRY(vault->lay_out());
  TRY(vault->standing_.refresh());
  vault->note_obstacles();
  return vault;
}

Result<> Vault::lay_out() {
  Store& vault = stores_[Side::vault];
  const auto is_there = [&](const std::string& path) {
    const auto text = vault.read(path);
    return !text || text->has_value() || !vault.repository()->blob_at(vault.tip(), path).value_or("").empty();
  };
  TRY(write_underlay(places_, underlay_file(vault)));
  // With a policy, the vault has been laid out, and what is missing the user has removed.
  if (!is_there(std::string(kPolicyPath))) {
    const auto adoption = policy_for_adopting(places_.vault, !vault.tip().empty());
    if (adoption) TRY(standing_.note_adoption(*adoption));
    std::vector<git::File> files;
    for (auto& [path, text] : starter_files()) {
      if (path == kPolicyPath) {
        text = adoption.value_or(text);
      } else if (is_there(path) || vault.repository()->ignores(path) || has_twin(places_.vault, path)) {
        continue;
      }
      created_.push_back(path);
      files.push_back({std::move(path), std::move(text)});
    }
    TRY(vault.stage(files, "Memoor", plain_message("Lay out the vault")));
  }
  Store& state = stores_[Side::state];
  if (state.tip().empty()) TRY(state.stage({}, "Memoor", plain_message("Start the private records")));
  for (Store& store : stores_) {
    const auto published = store.publish(rewrites_);
    TRY(store.settle());
    TRY(published);
  }
  return {};
}

Result<> Vault::reopen(Side side) {
  Store& store = stores_[side];
  std::error_code ignored;
  const Path git_folder = store.folder() / ".git";
  if (!exists(git_folder / "HEAD", ignored) && !is_regular_file(git_folder, ignored)) return gone_missing(side);
  if (side == Side::vault && !holds_vault(store.folder())) return gone_missing(side);
  needs_survey_ = true;
  watchers_[side] = Watcher(store.folder());
  const Result<> opened = store.reopen();
  view_.use(side, store.repository());
  const std::scoped_lock lock(mutex_);
  idle_views_.clear();
  return opened;
}

Result<Vault::Lease> Vault::read() {
  if (!stores_[Side::vault].is_attached()) return gone_missing(Side::vault);
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return leased_ < kMaxViews; });
  if (idle_views_.empty()) {
    auto database = TRY(sql::Database::open(catalog_file(places_), sql::Durability::rebuildable));
    idle_views_.push_back(
        std::make_unique<View>(std::move(database), BySide<Path>{{places_.vault, private_folder(places_)}}, *ledger_));
  }
  ++leased_;
  Lease lease(idle_views_.back().release(), [this](View* view) {
    std::unique_ptr<View> owned(view);
    const bool reusable = view->database().run("COMMIT").has_value();
    const std::scoped_lock guard(mutex_);
    if (reusable) idle_views_.push_back(std::move(owned));
    --leased_;
    returned_.notify_one();
  });
  idle_views_.pop_back();
  lease->use(policy_);
  lease->use(rewrites_);
  lock.unlock();
  TRY(lease->database().run("BEGIN"));
  return lease;
}

std::shared_ptr<const Policy> Vault::policy() const {
  const std::scoped_lock lock(mutex_);
  return policy_;
}

std::vector<Problem> Vault::obstacles() const {
  const std::scoped_lock lock(mutex_);
  return obstacles_;
}

void Vault::note_obstacles() {
  std::vector<Problem> found;
  if (standing_.problem()) found.push_back(*standing_.problem());
  if (stores_[Side::vault].is_locked_out()) {
    found.push_back({".git/index.lock", 1, "This lock keeps all writes out. " + std::string(kStuckLockAdvice)});
  }
  view_.use(standing_.policy());
  const std::scoped_lock lock(mutex_);
  policy_ = standing_.policy();
  obstacles_ = std::move(found);
}

void Vault::await_listener() { const std::unique_lock lock(handing_over_, std::chrono::milliseconds(200)); }

Result<> Vault::flush_catalog() {
  // No reader may see a record before all that was learned in this pass has been held against it.
  do {
    std::vector<FolderRule> rules = cataloguer_.take_lookalikes();
    std::erase_if(rules, [&](const FolderRule& rule) { return standing_.was_opened(rule.path); });
    rules.append_range(cataloguer_.take_renamed_folders());
    for (const FolderRule& rule : rules) {
      TRY(standing_.keep(rule));
      note_obstacles();
      TRY(cataloguer_.doubt(rule.path));
    }
  } while (TRY(cataloguer_.judge_again()));
  TRY(ledger_->commit());
  const std::scoped_lock lock(handing_over_);
  TRY(view_.database().run("COMMIT"));
  const Delta delta = cataloguer_.take_delta();
  if (!delta.removed.empty() || !delta.added.empty()) listener_(delta);
  return view_.database().run("BEGIN");
}

/// A change in the folder rules can change any record's domain or privacy.
Result<> Vault::follow_policy(Depth& depth) {
  const Result<> read = standing_.refresh();
  note_obstacles();
  TRY(read);
  const std::string placement = ledger_->identity() + placement_key(view_.policy()) +
                                skipping_key(places_.vault, view_.policy(), *stores_[Side::vault].repository());
  if (depth != Depth::reread && TRY(view_.setting("placement")) == placement) return {};
  depth = std::max(depth, Depth::survey);
  TRY(cataloguer_.remember_under_new_rules());
  TRY(view_.database().run("UPDATE files SET signature = 0"));
  for (const auto& pending : TRY(view_.transactions(Stage::pending, "", "", INT32_MAX))) {
    TRY(cataloguer_.drop_proposal(pending.id));
  }
  return cataloguer_.set("placement", placement);
}

Result<> Vault::follow_files(Side side, Depth depth, const std::stop_token& stop) {
  Watcher::News news = watchers_[side].take();
  if (depth != Depth::news || news.folders.contains("")) news.folders = {""};
  std::vector<std::string> paths(news.files.begin(), news.files.end());
  for (const std::string& folder : news.folders) {
    paths.append_range(TRY(changed_pages(view_, side, folder, watchers_[side])));
  }
  if (!news.folders.empty()) TRY(sort_by_history(view_, paths));
  catching_up_ = paths.size() > kFilesUnnoticed;
  for (const auto& some : paths | std::views::chunk(kFilesAtOnce)) {
    if (stop.stop_requested()) return fail(Code::unavailable, "Memoor is stopping.", "Try again once it has started.");
    for (const std::string& path : some) TRY(cataloguer_.look_at(side, path));
    TRY(flush_catalog());
  }
  catching_up_ = false;
  return {};
}

Result<> Vault::refresh(Depth depth, const std::stop_token& stop) {
  // Fails harmlessly if no transaction is open.
  (void)view_.database().run("ROLLBACK");
  ledger_->roll_back();
  cataloguer_.take_delta();
  cataloguer_.begin();
  for (const Side side : kSides) {
    if (!stores_[side].is_attached()) TRY(reopen(side));
  }
  if (!std::exchange(group_, {}) || needs_survey_) depth = std::max(depth, Depth::survey);
  needs_survey_ = true;
  TRY(view_.database().run("BEGIN"));
  TRY(follow_policy(depth));
  for (const Side side : kSides) {
    TRY(stores_[side].begin());
    if (depth == Depth::reread) TRY(cataloguer_.follow_history(side, {}));
    const git::Id old_head = TRY(view_.head(side));
    const bool moved = old_head != stores_[side].tip();
    TRY(cataloguer_.follow_history(side, stores_[side].tip()));
    if (side == Side::vault) TRY(follow_edits(view_, old_head, depth != Depth::news));
    TRY(follow_files(side, depth, stop));
    if (moved || depth != Depth::news) TRY(cataloguer_.follow_proposals(side));
  }
  TRY(flush_catalog());
  rewrites_.mark_catalogued();
  needs_survey_ = false;
  return {};
}

Result<> Vault::close(const std::set<std::string>& ids) {
  for (const std::string& id : ids) TRY(cataloguer_.close(id));
  return {};
}

Result<> Vault::release(std::span<const std::string> paths, std::span<const Stored> records) {
  TRY(staging([&]() -> Result<git::Id> {
    for (const std::string& path : paths) TRY(standing_.release(path));
    note_obstacles();
    for (const Stored& stored : records) {
      TRY(ledger_->release(stored.version, place(stored.version.record, stored.version.path, view_.policy()).privacy));
    }
    // Pages with no record, such as one that has only a title so far, are remembered under their path.
    for (const std::string& page : TRY(bare_pages(view_))) {
      if (std::ranges::any_of(paths, std::bind_front(lies_in, page)))
        TRY(ledger_->release({page, "", {.id = page}}, Privacy::open));
    }
    // All is judged again at the next refresh.
    return cataloguer_.set("placement", "").transform([] { return git::Id(); });
  }));
  return {};
}

Result<std::optional<Stored>> Vault::current(std::string_view id) {
  auto known = TRY(view_.find(id));
  if (!known || stores_[known->side].is_staged(known->version.path)) return known;
  TRY(cataloguer_.look_at(known->side, known->version.path));
  return view_.find(id);
}

}  // namespace memoor::vault
