#include "sync/sync_run.hpp"

#include "git/ancestry.hpp"
#include "record/layout.hpp"
#include "record/policy.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "sync/filtered_files.hpp"
#include "sync/pull_requests.hpp"
#include "sync/purge_reconciler.hpp"

namespace memoor {

Json to_json(const FlaggedFiles& flagged) {
  Json json = Json::array();
  for (const FlaggedFile& file : flagged.files) {
    json.push_back({{"path", file.path}, {"line", file.line}, {"reason", file.is_private ? "private" : "secret"}});
  }
  return json;
}

namespace sync {
namespace {

/// A push is refused, and tried again, when another device has pushed first.
constexpr int kMaxPushTries = 8;

class SyncRun {
 public:
  SyncRun(const SyncParts& parts, const SyncSettings& settings, SyncState& state, Forge* forge,
          const SyncRequest& request, const std::stop_token& stop, Branch& branch)
      : parts_(parts),
        settings_(settings),
        state_(state),
        request_(request),
        stop_(stop),
        branch_(branch),
        remote_(branch.repository(), parts.vault.folder(), settings.sync.remote, branch.name(), stop),
        pulls_(parts.reader, parts.writer, parts.decisions, settings, forge, state, branch, remote_) {}

  Result<RunResult> run() {
    TRY(refuse_if_halted());
    const Result<> exchanged = exchange();
    // A merge may have come before the failure, and its files must not wait for the push.
    if (!exchanged && report_.received == 0) TRY(exchanged);
    if (!request_.is_automatic) state_.unchanged_by_filter.clear();
    const auto filtered = run_filters(branch_, remote_, state_.unchanged_by_filter, stop_);
    TRY(exchanged);
    const auto [problem, note] = TRY(filtered);
    report_.notes.append_range(pulls_.notes());
    if (!note.empty()) report_.notes.push_back(note);
    report_.conflicts = branch_.conflicts();
    return RunResult{std::move(report_), pulls_.outcome(), problem};
  }

 private:
  Result<> exchange() {
    if (!request_.is_automatic) TRY(branch_.commit_hand_edits());
    TRY(announce_private_marks());
    pulls_.refresh(stop_);
    TRY(remote_.refresh());
    TRY(check_purged_remote());
    const bool was_empty = remote_.tip().empty();
    for (int tries = 1;; ++tries) {
      TRY(pull_remote());
      if (pulls_.merge_approved()) {
        TRY(remote_.refresh());
        continue;
      }
      const Result<> sent = send();
      if (sent) break;
      const git::Id refused = remote_.tip();
      if (sent.error().code != Code::upstream_failed || tries >= kMaxPushTries) TRY(sent);
      TRY(remote_.refresh());
      if (remote_.tip() == refused) TRY(sent);
    }
    if (was_empty) pulls_.refresh_after_first_push(stop_);
    pulls_.publish();
    return {};
  }

  std::unexpected<Error> halt(SyncNeed need, const FlaggedFiles& flagged = {}) {
    state_.needs = need;
    return std::unexpected(halt_error(need, flagged));
  }

  Result<PurgeReconciler> compare_purges(const git::Id& theirs) {
    PurgeReconciler purges(parts_.reader, parts_.writer, parts_.purger, settings_.home, branch_);
    TRY(purges.compare(theirs));
    return purges;
  }

  Result<> announce_private_marks() {
    return parts_.writer.run([&](vault::Vault& vault) -> Result<> {
      for (vault::CommitMetadata& metadata : TRY(plan_announcements(vault.view(), state_.remote_tip))) {
        TRY(vault.group().commit({vault::RepoId::vault, std::move(metadata)}));
      }
      return {};
    });
  }

  bool follows_purge() const { return request_.replace_remote || request_.accept_purge; }

  /// After a purge, an empty remote needs no replacing. Any other waits for the owner.
  Result<> check_purged_remote() {
    if (!awaits_replacement(settings_.home) || follows_purge()) return {};
    if (!remote_.tip().empty() || !remote_.proposals().empty()) return halt(SyncNeed::replace_remote);
    return git::remove_own_file(settings_.home.replace_remote_flag());
  }

  Result<> refuse_if_halted() {
    const auto need = local_halt_reason(parts_.vault, settings_.home, state_);
    const bool is_met = need == SyncNeed::replace_remote && follows_purge();
    return need && !is_met ? halt(*need) : Result<>();
  }

  /// Makes the branch hold all the work that the remote has.
  Result<> pull_remote() {
    // The old history is fetched again only if it has commits that this device has not had.
    const bool has_purged = awaits_replacement(settings_.home);
    if (has_purged && remote_.tip() == state_.remote_tip) return {};
    const git::Id theirs = TRY(remote_.fetch());
    TRY(refuse_newer_format(theirs));
    PurgeReconciler purges = TRY(compare_purges(theirs));
    if (purges.remote_has_new_purge()) pulls_.forget();
    if (purges.remote_has_new_purge() && (purges.local_has_replaced() || has_purged)) {
      if (has_purged && !request_.accept_purge) TRY(purges.discard(remote_));
      if (!request_.accept_purge) return halt(SyncNeed::accept_purge);
      report_.notes = TRY(purges.accept(remote_));
    } else if (purges.remote_has_replaced()) {
      TRY(write_file(settings_.home.replace_remote_flag(), ""));
      const Result<> salvaged = purges.local_has_replaced() ? refuse_old_history()
                                : request_.replace_remote   ? purges.salvage()
                                                            : halt(SyncNeed::replace_remote);
      TRY(purges.discard(remote_));
      TRY(salvaged);
    } else if (purges.local_has_replaced()) {
      return refuse_old_history();
    } else if (!theirs.empty()) {
      const git::Id ours = TRY(branch_.tip());
      const size_t incoming = TRY(git::count_commits(branch_.repository(), theirs, ours));
      // Checked before the merge too, so that the other devices' work is not merged onto commits that need a purge.
      if (incoming > 0) TRY(refuse_flagged_commits(ours));
      report_.received += incoming;
      TRY(pulls_.import_decisions(theirs));
    }
    state_.remote_tip = remote_.tip();
    return {};
  }

  /// Merging records that this program would misread could damage them.
  Result<> refuse_newer_format(const git::Id& theirs) {
    const git::Id policy = TRY(branch_.repository().blob_at(theirs, std::string(kPolicyPath)));
    return policy.empty() ? Result<>() : check_vault_format(TRY(branch_.repository().blob(policy)));
  }

  static Result<> refuse_old_history() {
    return fail(
        Code::unavailable,
        msg("sync.purged_commits", "The vault's history holds commits that a purge replaced, so sync is halted."),
        msg("sync.purge_again", "They were brought back with Git. Run `memoor purge` on the record again."));
  }

  Result<> refuse_if_public() {
    const std::string address = TRY(remote_.address()), digest = sha256(without_passwords(address));
    if (state_.cleared_address != digest && !request_.allow_public && TRY(is_public(address, settings_.forge, stop_))) {
      return halt(SyncNeed::allow_public);
    }
    state_.cleared_address = digest;
    return {};
  }

  /// Scans every commit that a push of `ours` would send.
  Result<> refuse_flagged_commits(const git::Id& ours) {
    const FlaggedFiles flagged = TRY(parts_.scanner.outgoing(branch_.repository(), remote_.tip(), ours, stop_));
    if (flagged.files.empty()) return {};
    if (!parts_.vault.policy()->is_closed) return halt(SyncNeed::purge_history, flagged);
    return fail(Code::unavailable,
                msg("sync.policy_unreadable", "POLICY.md cannot be read, so it is not known what may be pushed."),
                msg("policy.mend", "Mend it. `memoor status` says what is wrong."));
  }

  Result<> send() {
    // The remote may have brought another policy.
    TRY(refuse_if_halted());
    const git::Id ours = TRY(branch_.tip());
    const bool replaces = awaits_replacement(settings_.home);
    if (replaces && !request_.replace_remote) return halt(SyncNeed::replace_remote);
    if (ours != remote_.tip() || state_.cleared_address.empty()) TRY(refuse_if_public());
    if (ours == remote_.tip() && !replaces) return {};
    if (TRY(compare_purges({})).local_has_replaced()) return refuse_old_history();
    TRY(refuse_flagged_commits(ours));
    const size_t count = TRY(git::count_commits(branch_.repository(), ours, remote_.tip()));
    TRY(replaces ? replace(ours) : remote_.push({{branch_.name(), ours}}));
    report_.sent = count;
    state_.remote_tip = ours;
    return {};
  }

  Result<> replace(const git::Id& ours) {
    // The branch is pushed first, so that another device sees the purge before it sees its pull requests closed.
    TRY(remote_.push({{branch_.name(), ours}}, Remote::Push::replace));
    state_.remote_tip = ours;
    TRY(pulls_.replace());
    return git::remove_own_file(settings_.home.replace_remote_flag());
  }

  const SyncParts& parts_;
  const SyncSettings& settings_;
  SyncState& state_;
  const SyncRequest& request_;
  const std::stop_token& stop_;
  Branch& branch_;
  Remote remote_;
  PullRequests pulls_;
  SyncReport report_;
};

std::pair<Message, Message> words_for(SyncNeed need) {
  switch (need) {
    case SyncNeed::release:
      return {
          msg("sync.not_released",
              "This vault was adopted, and its own notes and history have not been released, so nothing is synced."),
          msg("sync.release", "To let all of its history reach the remote, set `adopted: released` in POLICY.md.")};
    case SyncNeed::allow_public:
      return {
          msg("sync.public_remote", "Anyone can read the remote, so nothing was pushed."),
          msg("sync.make_private",
              "Make the repository private. To publish your memories all the same, run `memoor sync --allow-public`.")};
    case SyncNeed::replace_remote:
      return {msg("sync.remote_holds_purged", "Sync is halted, since the remote may still hold text that was purged."),
              msg("sync.replace_remote",
                  "Run `memoor sync --replace-remote`, which replaces the remote's history with this one.")};
    case SyncNeed::accept_purge:
      return {msg("sync.purged_elsewhere",
                  "Sync is halted, since another device has purged a record that this one still holds."),
              msg("sync.accept_purge",
                  "Run `memoor sync --accept-purge`, which purges it here too and keeps this device's other work.")};
    case SyncNeed::purge_history:
      return {
          msg("sync.would_push_private", "Sync is halted, since it would push what must stay out of Git:"),
          msg("sync.purge_history",
              "Run `memoor purge --history`, which takes that out of Git's history and keeps your files on the disk.")};
  }
  std::unreachable();
}

Message list_flagged(const FlaggedFiles& flagged) {
  Message list;
  const auto add = [&](const Message& item) { list = list.empty() ? item : msg("common.list", "{}, {}", list, item); };
  for (const FlaggedFile& file : flagged.files) {
    add(file.is_private ? msg("sync.private_file", "{} (private)", quote(file.path))
                        : msg("sync.secret_file", "{} (a secret in line {})", quote(file.path), file.line));
  }
  if (flagged.more > 0) add(msg("sync.more_files", "and {} more", flagged.more));
  return list;
}

}  // namespace

Error halt_error(SyncNeed need, const FlaggedFiles& flagged) {
  const auto [message, hint] = words_for(need);
  Error error{Code::unavailable, message, hint};
  Json details = {{"needs", name_of(need)}};
  if (need == SyncNeed::purge_history) {
    error.message = msg("sync.halted_by_files", "{} {}.", message, list_flagged(flagged));
    if (std::ranges::any_of(flagged.files, &FlaggedFile::is_private)) {
      error.hint = concatenate(
          error.hint,
          msg("sync.open_instead",
              "If a file need not be private, open it instead: with `memoor open`, or a rule in POLICY.md."));
    }
    if (!std::ranges::all_of(flagged.files, &FlaggedFile::is_private)) {
      error.hint = concatenate(
          error.hint,
          msg("sync.allow_secret", "If a secret is a false alarm, `memoor sync --allow-secret NAME` lets it through."));
    }
    details["files"] = to_json(flagged);
  }
  error.details = std::make_shared<const Json>(std::move(details));
  return error;
}

std::optional<SyncNeed> local_halt_reason(const vault::Vault& vault, const Home& home, const SyncState& state) {
  if (!may_push(*vault.policy())) return SyncNeed::release;
  // A remote that this device has never seen may be empty, and then has nothing to replace.
  const bool is_known = !state.remote_tip.empty() || state.needs == SyncNeed::replace_remote;
  return is_known && awaits_replacement(home) ? std::optional(SyncNeed::replace_remote) : std::nullopt;
}

Result<RunResult> run_once(const SyncParts& parts, const SyncSettings& settings, SyncState& state, Forge* forge,
                           const SyncRequest& request, const std::stop_token& stop) {
  TRY(parts.writer.refresh());
  Branch branch = TRY(Branch::open(parts.vault, parts.writer, parts.registry, parts.hand_edits));
  return SyncRun(parts, settings, state, forge, request, stop, branch).run();
}

}  // namespace sync
}  // namespace memoor
