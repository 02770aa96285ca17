#include "inbox/inbox.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "memory/write/hand_edit_committer.hpp"
#include "record/field_changes.hpp"
#include "record/request_file.hpp"
#include "support/crypto.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/sleep.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using vault::RepoId;
using vault::TransactionState;

constexpr std::string_view kClientName = "inbox";
constexpr auto kLookPeriod = 200ms;
constexpr auto kLongestLook = 1s;
constexpr std::chrono::seconds kLongestDelay = 1h;

Result<std::optional<vault::TransactionInfo>> find_transaction(VaultReader& reader, const std::string& id) {
  return TRY(reader.snapshot())->history().transaction(id);
}

/// A file whose request has been decided. `entry` is empty if there was nothing to change.
struct Decided {
  const std::string &path, &text;
  const RequestFile& request;
  const std::optional<vault::TransactionInfo>& entry;
};

/// Whether the vault's Git has the file's statements already: none was rejected, discarded or reworded.
Result<bool> landed_as_written(vault::View& view, const Decided& file) {
  if (file.entry && file.entry->state != TransactionState::applied) return false;
  const auto edits = file.entry ? TRY(view.history().body(*file.entry)).edits : std::vector<vault::Edit>();
  return std::ranges::all_of(file.request.submission.transactions, [&](const Transaction& one) {
    const std::string text = one.content.value_or(one.new_value.value_or(""));
    const auto has_text = [&](const vault::Edit& edit) {
      return edit.after && edit.after->record.content.contains(text);
    };
    return one.disposition != Disposition::discard && (!file.entry || std::ranges::any_of(edits, has_text));
  });
}

Result<bool> links_to_private(vault::View& view, const RequestFile& request) {
  for (const Transaction& one : request.submission.transactions) {
    Record named{.source = one.source};
    apply_fields(one.fields, named, view.now());
    if (TRY(names_private_record(view, std::move(named)))) return true;
  }
  return false;
}

/// Moves a file out of the inbox: to `state` if it is private, and otherwise beside the inbox. It enters Git only if
/// Git has its words already.
Result<> file_away(vault::Vault& vault, const Path& state, const Decided& file) {
  vault::Store& store = vault.store(RepoId::vault);
  if (TRY(store.read(file.path)) != file.text) return {};
  const git::Repository& git = *store.repository();
  const Policy& policy = vault.view().policy();
  const bool is_private = (file.entry && file.entry->repo == RepoId::private_store) ||
                          TRY(links_to_private(vault.view(), file.request)) ||
                          policy.keeps_out_of_git(privacy_of(file.request, file.text, policy));
  const Path& top = is_private ? state : store.folder();
  const Path name = Path(file.path).filename();
  const std::string folder =
      file.entry && file.entry->state == TransactionState::rejected ? "transactions/rejected" : "transactions/applied";
  std::string target = fmt("{}/{}", folder, name.string());
  if (TRY(read_file(top / target)).value_or(file.text) != file.text) {
    target = fmt("{}/{}-{}{}", folder, truncate(name.stem().string(), 200), sha256(file.text).substr(0, 12),
                 name.extension().string());
  }

  const bool is_tracked = !TRY(git.blob_at(store.tip(), file.path)).empty();
  const bool enters_git = !is_private && !git.ignores(target) &&
                          (TRY(store.is_committed(file.path)) || TRY(landed_as_written(vault.view(), file)));
  std::vector<git::File> files;
  if (!enters_git) {
    TRY(git::check_route(top, target));
    const git::WorkTree tree{top, vault.store(is_private ? RepoId::private_store : RepoId::vault).scratch()};
    if (TRY(read_file(top / target)) != file.text) TRY(git::replace_file(tree, target, {}, file.text, Sync::yes));
  } else if (!TRY(store.read(target)) || !TRY(store.is_committed(target))) {
    files.push_back({target, file.text});
  }
  if (files.empty() && !is_tracked) return git::replace_file(store.work_tree(), file.path, file.text, {}, Sync::yes);
  files.push_back({file.path});
  return vault.group().commit_files(files, std::string(kClientName), "Clear a decided request from the inbox");
}

}  // namespace

Inbox::Inbox(Home home, VaultReader& reader, Writer& writer, const Writes& writes, const HandEditCommitter& hand_edits)
    : home_(std::move(home)), reader_(reader), writer_(writer), writes_(writes), hand_edits_(hand_edits) {
  const std::string kept = read_file(home_.inbox_proposals()).value_or(std::nullopt).value_or("");
  for (const std::string_view id : split(kept, '\n')) {
    if (!id.empty()) proposed_.emplace(id);
  }
  is_following_ = !proposed_.empty();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    do {
      (void)catch_exceptions("Going through the inbox", [&] { return look(), Result<>(); });
    } while (interruptible_sleep(kLookPeriod, stop));
  });
}

std::vector<Problem> Inbox::problems() const {
  const Lock lock(mutex_);
  return problems_;
}

void Inbox::await_next_look() const {
  const bool has_files = !vault::list_inbox(reader_.vault().folder()).empty();
  Lock lock(mutex_);
  if (!has_files && !is_following_) return;
  const size_t next = looks_begun_ + 1;
  look_ended_.wait_for(lock, 4 * kLongestLook, [&]() REQUIRES(mutex_) { return looks_ended_ >= next; });
}

void Inbox::look() {
  const Lock looking(looking_);
  Lock lock(mutex_);
  const size_t number = ++looks_begun_;
  lock.unlock();
  const auto paths = vault::list_inbox(reader_.vault().folder());
  std::erase_if(items_, [&](const auto& one) { return !std::ranges::binary_search(paths, one.first); });
  if ((!paths.empty() || !proposed_.empty()) && reader_.await_first_scan()) {
    const auto before = proposed_;
    auto done = go_through(paths);
    if (proposed_ != before)
      done = write_file(home_.inbox_proposals(), join(std::ranges::to<std::vector>(proposed_), "\n"));
    // A vault that is away is reported once, by the writer.
    if (!done && done.error().code != Code::unavailable)
      log(LogLevel::warning, fmt("The inbox could not be gone through ({}).", name_of(done.error().code)));
  }
  lock.lock();
  looks_ended_ = number;
  look_ended_.notify_all();
  is_following_ = !items_.empty() || !proposed_.empty();
  problems_.clear();
  for (const Item& item : items_ | std::views::values) {
    if (item.problem) problems_.push_back(*item.problem);
  }
}

Result<> Inbox::go_through(const std::vector<std::string>& paths) {
  if (!TRY(hand_edits_.can_commit())) return {};
  const auto deadline = Clock::now() + kLongestLook;
  for (const std::string& path : paths) {
    Item& item = items_[path];
    const git::Signature signature = git::state_of(reader_.vault().folder() / path).signature;
    if (signature != item.signature) item = {.signature = signature};
    if (!TRY(is_due(item))) continue;
    if (Clock::now() > deadline) return {};
    item.problem = take(path, item);
    if (item.problem) item.delay = std::min(2 * item.delay, kLongestDelay);
    item.retry = Clock::now() + item.delay;
  }
  return withdraw_orphans();
}

Result<bool> Inbox::is_due(const Item& item) {
  if (item.problem) return Clock::now() >= item.retry;
  const auto awaited = TRY(find_transaction(reader_, item.awaited));
  return !awaited || awaited->state != TransactionState::pending;
}

std::optional<Problem> Inbox::take(const std::string& path, Item& item) {
  const Path& top = reader_.vault().folder();
  const auto text = git::check_route(top, path).and_then([&] { return vault::read_page(top, path); });
  if (!text) return Problem{path, 1, text.error().message};
  if (!*text) return std::nullopt;
  const auto request = read_request_file(path, **text);
  if (!request) return request.error();
  item.transaction = request->transaction;
  const auto awaited = advance(path, **text, *request);
  if (!awaited) return problem_from(path, **text, awaited.error());
  item.awaited = *awaited;
  if (item.awaited == item.transaction) proposed_.insert(item.transaction);
  return std::nullopt;
}

Result<std::string> Inbox::advance(const std::string& path, const std::string& text, const RequestFile& request) {
  auto entry = TRY(find_transaction(reader_, request.transaction));
  if (!entry) {
    const access::Client inbox{.name = std::string(kClientName), .role = access::Role::propose};
    Submission submission = request.submission;
    submission.key = request.transaction;
    const Receipts receipts = TRY(writes_.submit(inbox, submission));
    for (const Receipt& receipt : receipts.results) {
      if (receipt.status == TransactionStatus::pending && !TRY(find_transaction(reader_, receipts.transaction_id))) {
        return receipt.transaction_id;
      }
    }
    entry = TRY(find_transaction(reader_, receipts.transaction_id));
  }
  if (entry && entry->state == TransactionState::pending) return entry->id;
  TRY(writer_.run([&](vault::Vault& vault) { return file_away(vault, home_.state(), {path, text, request, entry}); }));
  return "";
}

Result<> Inbox::withdraw_orphans() {
  std::set<std::string> orphans = proposed_;
  for (const Item& item : items_ | std::views::values) orphans.erase(item.transaction);
  if (orphans.empty()) return {};
  TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
    for (const std::string& id : orphans) {
      const auto entry = TRY(vault.view().history().transaction(id));
      if (entry && entry->state == TransactionState::pending) TRY(vault.group().forget_rejected(*entry));
    }
    return {};
  }));
  for (const std::string& id : orphans) proposed_.erase(id);
  return {};
}

}  // namespace memoor
