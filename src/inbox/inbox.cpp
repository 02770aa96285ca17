#include "inbox/inbox.hpp"

#include <algorithm>
#include <ranges>

#include "record/field_changes.hpp"
#include "support/crypto.hpp"
#include "support/log.hpp"
#include "support/mutex.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"
#include "vault/privacy.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using vault::RepoId;
using vault::TransactionState;

constexpr std::string_view kClientName = "inbox";
constexpr const char* kRejectedFolder = "transactions/rejected";
constexpr auto kPollPeriod = 200ms;
constexpr auto kLongestPoll = 1s;
constexpr std::chrono::seconds kLongestDelay = 1h;

Result<std::optional<vault::TransactionInfo>> find_transaction(VaultReader& reader, const std::string& id) {
  return TRY(reader.snapshot())->history().transaction(id);
}

/// A file whose request has been decided. `info` is empty if there was nothing to change.
struct Decided {
  const std::string &path, &text;
  const RequestFile& request;
  const std::optional<vault::TransactionInfo>& info;
};

/// Whether the vault's Git already has all the file's texts: none was rejected, discarded or reworded.
Result<bool> is_committed_as_written(vault::View& view, const Decided& file) {
  if (file.info && file.info->state != TransactionState::applied) return false;
  const auto edits = file.info ? TRY(view.history().body(*file.info)).edits : std::vector<vault::Edit>();
  return std::ranges::all_of(file.request.submission.transactions, [&](const Transaction& one) {
    const std::string text = one.content.value_or(one.new_value.value_or(""));
    const auto has_text = [&](const vault::Edit& edit) {
      return edit.after && edit.after->record.content.contains(text);
    };
    return one.disposition != Disposition::discard && (!file.info || std::ranges::any_of(edits, has_text));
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

/// Moves a private file to `state`, and any other to a folder beside the inbox. The file is committed only if Git
/// already has its texts.
Result<> move_out_of_inbox(vault::Vault& vault, const Path& state, const Decided& file) {
  vault::Store& store = vault.store(RepoId::vault);
  if (TRY(store.read(file.path)) != file.text) return {};
  const git::Repository& git = *store.repository();
  const Policy& policy = vault.view().policy();
  const bool is_private = (file.info && file.info->repo == RepoId::private_store) ||
                          TRY(links_to_private(vault.view(), file.request)) ||
                          policy.keeps_out_of_git(privacy_of(file.request, file.text, policy));
  const Path& top = is_private ? state : store.folder();
  const Path name = Path(file.path).filename();
  const std::string folder =
      file.info && file.info->state == TransactionState::rejected ? kRejectedFolder : "transactions/applied";
  std::string target = fmt("{}/{}", folder, name.string());
  if (TRY(read_file(top / target)).value_or(file.text) != file.text) {
    target = fmt("{}/{}-{}{}", folder, truncate(name.stem().string(), 200), sha256(file.text).substr(0, 12),
                 name.extension().string());
  }

  const bool is_tracked = !TRY(git.blob_at(store.tip(), file.path)).empty();
  const bool enters_git = !is_private && !git.ignores(target) &&
                          (TRY(store.is_committed(file.path)) || TRY(is_committed_as_written(vault.view(), file)));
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
  has_open_requests_ = !proposed_.empty();
}

void Inbox::follow_decision(std::string_view transaction) {
  poll();
  if (const auto done = refile_if_applied(std::string(transaction)); !done)
    log(LogLevel::warning, fmt("An approved request's file could not be moved ({}).", name_of(done.error().code)));
}

Result<> Inbox::refile_if_applied(const std::string& transaction) {
  const auto info = TRY(find_transaction(reader_, transaction));
  if (!info || info->client != kClientName || info->state != TransactionState::applied) return {};
  const Path& top = reader_.vault().folder();
  for (const Path& file : git::list_folder(top / kRejectedFolder)) {
    const std::string path = fmt("{}/{}", kRejectedFolder, file.filename().string());
    const auto text = git::check_route(top, path).and_then([&] { return vault::read_page(top, path); });
    if (!text || !*text) continue;
    const auto request = read_request_file(path, **text);
    if (!request || request->transaction != transaction) continue;
    TRY(writer_.run(
        [&](vault::Vault& vault) { return move_out_of_inbox(vault, home_.state(), {path, **text, *request, info}); }));
  }
  return {};
}

void Inbox::keep_polling(const std::stop_token& stop) {
  while (interruptible_sleep(kPollPeriod, stop)) {
    (void)catch_exceptions("Going through the inbox", [&] { return poll(), Result<>(); });
  }
}

std::vector<Problem> Inbox::problems() const {
  const Lock lock(mutex_);
  return problems_;
}

void Inbox::await_next_poll() const {
  const bool has_files = !vault::list_inbox(reader_.vault().folder()).empty();
  Lock lock(mutex_);
  if (!has_files && !has_open_requests_) return;
  const size_t next = polls_begun_ + 1;
  poll_ended_.wait_for(lock, 4 * kLongestPoll, [&]() REQUIRES(mutex_) { return polls_ended_ >= next; });
}

void Inbox::poll() {
  // Another poll may be waiting for an embedding service.
  const Lock polling(poll_mutex_, 2 * kLongestPoll);
  if (!polling) return;
  Lock lock(mutex_);
  const size_t number = ++polls_begun_;
  lock.unlock();
  const auto paths = vault::list_inbox(reader_.vault().folder());
  std::erase_if(files_, [&](const auto& one) { return !std::ranges::binary_search(paths, one.first); });
  if ((!paths.empty() || !proposed_.empty()) && reader_.await_first_scan()) {
    const auto before = proposed_;
    auto done = process_all(paths);
    if (proposed_ != before)
      done = write_file(home_.inbox_proposals(), join(std::ranges::to<std::vector>(proposed_), "\n"));
    // A missing vault is reported once, by the writer.
    if (!done && done.error().code != Code::unavailable)
      log(LogLevel::warning, fmt("The inbox could not be gone through ({}).", name_of(done.error().code)));
  }
  lock.lock();
  polls_ended_ = number;
  poll_ended_.notify_all();
  has_open_requests_ = !files_.empty() || !proposed_.empty();
  problems_.clear();
  for (const FileState& file : files_ | std::views::values) {
    if (file.problem) problems_.push_back(*file.problem);
  }
}

Result<> Inbox::process_all(const std::vector<std::string>& paths) {
  if (!TRY(hand_edits_.can_commit())) return {};
  const auto deadline = Clock::now() + kLongestPoll;
  for (const std::string& path : paths) {
    FileState& file = files_[path];
    const git::Signature signature = git::state_of(reader_.vault().folder() / path).signature;
    if (signature != file.signature) file = {.signature = signature};
    if (!TRY(is_due(file))) continue;
    if (Clock::now() > deadline) return {};
    file.problem = process(path, file);
    if (file.problem) file.delay = std::min(2 * file.delay, kLongestDelay);
    file.retry = Clock::now() + file.delay;
  }
  return withdraw_orphans();
}

Result<bool> Inbox::is_due(const FileState& file) {
  if (file.problem) return Clock::now() >= file.retry;
  const auto awaited = TRY(find_transaction(reader_, file.awaited));
  return !awaited || awaited->state != TransactionState::pending;
}

std::optional<Problem> Inbox::process(const std::string& path, FileState& file) {
  const Path& top = reader_.vault().folder();
  const auto text = git::check_route(top, path).and_then([&] { return vault::read_page(top, path); });
  if (!text) return Problem{path, 1, text.error().message};
  if (!*text) return std::nullopt;
  const auto request = read_request_file(path, **text);
  if (!request) return request.error();
  file.transaction = request->transaction;
  const auto awaited = advance(path, **text, *request);
  if (!awaited) return problem_from(path, **text, awaited.error());
  file.awaited = *awaited;
  if (file.awaited == file.transaction) proposed_.insert(file.transaction);
  // A rejection that is undone leaves a proposal with no file in the inbox, which must not be withdrawn for that.
  if (file.awaited.empty()) proposed_.erase(file.transaction);
  return std::nullopt;
}

Result<std::string> Inbox::advance(const std::string& path, const std::string& text, const RequestFile& request) {
  auto info = TRY(find_transaction(reader_, request.transaction));
  if (!info) {
    const access::Client inbox{.name = std::string(kClientName), .role = access::Role::propose};
    Submission submission = request.submission;
    submission.key = request.transaction;
    const Receipts receipts = TRY(writes_.submit(inbox, submission));
    for (const Receipt& receipt : receipts.results) {
      if (receipt.status == TransactionStatus::pending && !TRY(find_transaction(reader_, receipts.transaction_id))) {
        return receipt.transaction_id;
      }
    }
    info = TRY(find_transaction(reader_, receipts.transaction_id));
  }
  if (info && info->state == TransactionState::pending) return info->id;
  TRY(writer_.run(
      [&](vault::Vault& vault) { return move_out_of_inbox(vault, home_.state(), {path, text, request, info}); }));
  return "";
}

Result<> Inbox::withdraw_orphans() {
  std::set<std::string> orphans = proposed_;
  for (const FileState& file : files_ | std::views::values) orphans.erase(file.transaction);
  if (orphans.empty()) return {};
  TRY(writer_.run([&](vault::Vault& vault) -> Result<> {
    for (const std::string& id : orphans) {
      const auto info = TRY(vault.view().history().transaction(id));
      if (info && info->state == TransactionState::pending) TRY(vault.group().forget_rejected(*info));
    }
    return {};
  }));
  for (const std::string& id : orphans) proposed_.erase(id);
  return {};
}

}  // namespace memoor
