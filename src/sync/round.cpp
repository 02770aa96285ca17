#include "sync/round.hpp"

#include "git/ancestry.hpp"
#include "memory/write/hand_edit_committer.hpp"
#include "record/layout.hpp"
#include "record/policy_file.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "sync/exposure.hpp"
#include "sync/pulls.hpp"
#include "sync/purges.hpp"

namespace memoor::sync {
namespace {

/// How often other devices may get their push in first.
constexpr int kTries = 8;

class Round {
 public:
  Round(Core& core, Logbook& logbook, HistoryScanner& scanner, Forge* forge, const Wishes& wishes,
        const std::stop_token& stop, Branch& branch)
      : core_(core),
        logbook_(logbook),
        scanner_(scanner),
        wishes_(wishes),
        stop_(stop),
        branch_(branch),
        remote_(branch.repository(), core.vault->folder(), core.options.sync.remote, branch.name(), stop),
        pulls_(core, forge, logbook, branch, remote_) {}

  Result<Done> run() {
    TRY(refuse_if_halted());
    if (wishes_.is_asked_for) TRY(save_edits(core_));
    TRY(announce_private_marks());
    pulls_.look(stop_);
    TRY(remote_.look());
    const bool was_empty = remote_.tip().empty();
    for (int tries = 1;; ++tries) {
      TRY(take_in());
      if (pulls_.merge_approved()) {
        TRY(remote_.look());
        continue;
      }
      const Result<> sent = send();
      if (sent) break;
      const git::Id refused = remote_.tip();
      if (sent.error().code != Code::upstream_failed || tries >= kTries) TRY(sent);
      TRY(remote_.look());
      if (remote_.tip() == refused) TRY(sent);
    }
    if (was_empty) pulls_.look_after_first_push(stop_);
    pulls_.publish();
    report_.conflicts = branch_.conflicts();
    return Done{std::move(report_), pulls_.outcome()};
  }

 private:
  std::unexpected<Error> halt(SyncNeed need, const FlaggedFiles& flagged = {}) {
    logbook_.needs = need;
    return std::unexpected(error_for(need, flagged));
  }

  Result<> announce_private_marks() {
    return core_.writer->run([&](vault::Vault& vault) -> Result<> {
      for (vault::CommitMetadata& note : TRY(plan_announcements(vault.view(), logbook_.remote_tip))) {
        TRY(vault.group().commit({vault::RepoId::vault, std::move(note)}));
      }
      return {};
    });
  }

  Result<> refuse_if_halted() {
    const auto need = standing_need(core_);
    const bool is_met = need == SyncNeed::replace_remote && (wishes_.replace_remote || wishes_.accept_purge);
    return need && !is_met ? halt(*need) : Result<>();
  }

  /// Makes the branch hold all the work that the remote has.
  Result<> take_in() {
    // The old history is fetched again only if there is more in it than this device has had.
    const bool has_purged = awaits_replacement(core_);
    if (has_purged && remote_.tip() == logbook_.remote_tip) return {};
    const git::Id theirs = TRY(remote_.fetch());
    TRY(refuse_newer_format(theirs));
    Purges purges = TRY(Purges::compare(core_, branch_, theirs));
    if (purges.have_news()) pulls_.forget();
    if (purges.have_news() && (purges.linger_here() || has_purged)) {
      if (has_purged && !wishes_.accept_purge) TRY(purges.discard(remote_));
      if (!wishes_.accept_purge) return halt(SyncNeed::accept_purge);
      report_.notes = TRY(purges.accept(remote_));
    } else if (purges.linger_there()) {
      TRY(write_file(replacement_flag(core_), ""));
      const Result<> salvaged = purges.linger_here()     ? refuse_old_history()
                                : wishes_.replace_remote ? purges.salvage()
                                                         : halt(SyncNeed::replace_remote);
      TRY(purges.discard(remote_));
      TRY(salvaged);
    } else if (purges.linger_here()) {
      return refuse_old_history();
    } else if (!theirs.empty()) {
      const git::Id ours = TRY(branch_.tip());
      const size_t news = TRY(git::count_commits(branch_.repository(), theirs, ours));
      // Before the merge too, so that the other devices' work is not built on what a purge must take away.
      if (news > 0) TRY(refuse_withheld(ours));
      report_.received += news;
      TRY(pulls_.take_decisions(theirs));
    }
    logbook_.remote_tip = remote_.tip();
    return {};
  }

  /// Merging records that this program would misread could damage them.
  Result<> refuse_newer_format(const git::Id& theirs) {
    const git::Id policy = TRY(branch_.repository().blob_at(theirs, std::string(kPolicyPath)));
    return policy.empty() ? Result<>() : check_vault_format(TRY(branch_.repository().blob(policy)));
  }

  static Result<> refuse_old_history() {
    return fail(Code::unavailable, "The vault's history holds commits that a purge replaced, so sync is halted.",
                "They were brought back with Git. Run `memoor purge` on the record again.");
  }

  Result<> refuse_if_public() {
    const std::string address = TRY(remote_.address()), digest = sha256(without_passwords(address));
    if (logbook_.cleared != digest && !wishes_.allow_public && TRY(is_public(address, core_.options.forge, stop_))) {
      return halt(SyncNeed::allow_public);
    }
    logbook_.cleared = digest;
    return {};
  }

  /// Looks at every commit that a push of `ours` would send.
  Result<> refuse_withheld(const git::Id& ours) {
    const FlaggedFiles flagged = TRY(scanner_.outgoing(branch_.repository(), remote_.tip(), ours, stop_));
    if (flagged.files.empty()) return {};
    if (!core_.vault->policy()->is_closed) return halt(SyncNeed::purge_history, flagged);
    return fail(Code::unavailable, "POLICY.md cannot be read, so it is not known what may be pushed.",
                "Mend it. `memoor status` says what is wrong.");
  }

  Result<> send() {
    // The remote may have brought another policy.
    TRY(refuse_if_halted());
    const git::Id ours = TRY(branch_.tip());
    const bool replaces = awaits_replacement(core_);
    if (replaces && !wishes_.replace_remote) return halt(SyncNeed::replace_remote);
    if (ours != remote_.tip() || logbook_.cleared.empty()) TRY(refuse_if_public());
    if (ours == remote_.tip() && !replaces) return {};
    if (TRY(Purges::compare(core_, branch_, {})).linger_here()) return refuse_old_history();
    TRY(refuse_withheld(ours));
    const size_t count = TRY(git::count_commits(branch_.repository(), ours, remote_.tip()));
    TRY(replaces ? replace(ours) : remote_.push({{branch_.name(), ours}}));
    report_.sent = count;
    logbook_.remote_tip = ours;
    return {};
  }

  Result<> replace(const git::Id& ours) {
    // In a push of its own, so that another device meets the purge before it sees its pull requests closed.
    TRY(remote_.push({{branch_.name(), ours}}, Remote::Push::replace));
    logbook_.remote_tip = ours;
    TRY(pulls_.replace());
    return git::remove_own_file(replacement_flag(core_));
  }

  Core& core_;
  Logbook& logbook_;
  HistoryScanner& scanner_;
  const Wishes& wishes_;
  const std::stop_token& stop_;
  Branch& branch_;
  Remote remote_;
  Pulls pulls_;
  SyncReport report_;
};

std::pair<const char*, const char*> words_for(SyncNeed need) {
  switch (need) {
    case SyncNeed::release:
      return {"This vault was adopted, and its own notes and history have not been released, so nothing is synced.",
              "To let all of its history reach the remote, set `adopted: released` in POLICY.md."};
    case SyncNeed::allow_public:
      return {"Anyone can read the remote, so nothing was pushed.",
              "Make the repository private. To publish your memories all the same, run `memoor sync --allow-public`."};
    case SyncNeed::replace_remote:
      return {"Sync is halted, since the remote may still hold text that was purged.",
              "Run `memoor sync --replace-remote`, which replaces the remote's history with this one."};
    case SyncNeed::accept_purge:
      return {"Sync is halted, since another device has purged a record that this one still holds.",
              "Run `memoor sync --accept-purge`, which purges it here too and keeps this device's other work."};
    case SyncNeed::purge_history:
      return {"Sync is halted, since it would push what must stay out of Git:",
              "Run `memoor purge --history`, which takes that out of Git's history and keeps your files on the disk."};
  }
  std::unreachable();
}

}  // namespace

Error error_for(SyncNeed need, const FlaggedFiles& flagged) {
  const auto [message, hint] = words_for(need);
  Error error{Code::unavailable, message, hint};
  Json details = {{"needs", name_of(need)}};
  if (need == SyncNeed::purge_history) {
    std::vector<std::string> names;
    names.reserve(flagged.files.size() + 1);
    for (const FlaggedFile& file : flagged.files) {
      names.push_back(
          fmt("{} ({})", quote(file.path), file.is_private ? "private" : fmt("a secret in line {}", file.line)));
    }
    if (flagged.more > 0) names.push_back(fmt("and {} more", flagged.more));
    error.message += fmt(" {}.", join(names, ", "));
    if (std::ranges::any_of(flagged.files, &FlaggedFile::is_private)) {
      error.hint += " If a file need not be private, open it instead: with `memoor open`, or a rule in POLICY.md.";
    }
    if (!std::ranges::all_of(flagged.files, &FlaggedFile::is_private)) {
      error.hint += " If a secret is a false alarm, `memoor sync --allow-secret NAME` lets it through.";
    }
    details["files"] = to_json(flagged);
  }
  error.details = std::make_shared<const Json>(std::move(details));
  return error;
}

std::optional<SyncNeed> standing_need(const Core& core) {
  if (!may_push(*core.vault->policy())) return SyncNeed::release;
  return awaits_replacement(core) ? std::optional(SyncNeed::replace_remote) : std::nullopt;
}

Result<Done> run_round(Core& core, Logbook& logbook, HistoryScanner& scanner, Forge* forge, const Wishes& wishes,
                       const std::stop_token& stop) {
  // Brings the catalog and the policy up to date with the files.
  TRY(core.writer->run([](vault::Vault&) { return Result<>(); }));
  Branch branch = TRY(Branch::open(core));
  return Round(core, logbook, scanner, forge, wishes, stop, branch).run();
}

}  // namespace memoor::sync
