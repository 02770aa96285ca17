#include "history/history_scanner.hpp"

#include <ranges>
#include <utility>

#include "git/ancestry.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "vault/commit_metadata.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxNamedFiles = 20;
constexpr std::chrono::milliseconds kScanWait{1'000};

std::string digest_of_rules(const Policy& policy) {
  return sha256(fmt("{} {} {}", version(), policy.commit_sensitive, folder_rules_key(policy)));
}

/// Whether one of the commits moves a record to the private store.
Result<bool> has_withdrawal(const git::Repository& git, std::span<const git::Id> commits) {
  for (const git::Id& commit : commits) {
    const auto metadata = vault::parse_commit_metadata(TRY(git.commit(commit)).message);
    if (metadata && std::ranges::contains(metadata->steps, vault::kWithdrawal, &vault::Step::operation)) return true;
  }
  return false;
}

Problem problem_of(const FlaggedFile& file) {
  static const Message kRemedy = msg("history.purge_keeps_files",
                                     "`memoor purge --history` takes it out of Git, and keeps your files on the disk.");
  return {file.path, file.line,
          file.is_private ? msg("history.holds_private", "This is private, and Git's history holds it. {}", kRemedy)
                          : msg("history.holds_secret",
                                "Git's history holds a secret from this line. {} If it is no secret, run `memoor sync "
                                "--allow-secret` with this name.",
                                kRemedy)};
}

}  // namespace

Result<ExclusionCheck> HistoryScanner::current_check() {
  return exclusion_check(reader_, TRY(load_exclusion_rules(home_)));
}

/// Checks the first few findings again, and forgets those that the owner has since opened or allowed.
Result<FlaggedFiles> HistoryScanner::recheck(const git::Repository& git, FindingsByCommit& findings,
                                             const std::set<git::Id>* among) {
  const ExclusionCheck check = TRY(current_check());
  std::map<std::string, Violation> named;
  std::set<std::string> others;
  for (auto& [commit, list] : findings) {
    if (list.empty() || (among != nullptr && !among->contains(commit)) || !git.commit(commit)) continue;
    for (Finding& finding : list) {
      const std::string name = finding.name();
      if (named.contains(name)) continue;
      if (named.size() == kMaxNamedFiles) {
        others.insert(name);
      } else if (const auto violation = TRY(check(finding.path, TRY(finding.bytes(git))))) {
        named[name] = *violation;
      } else {
        finding.commit.clear();
      }
    }
    std::erase_if(list, [](const Finding& finding) { return finding.commit.empty(); });
  }
  FlaggedFiles flagged{.more = others.size()};
  for (const auto& [name, violation] : named) {
    flagged.files.emplace_back(name, violation.line, violation.kind == ViolationKind::privacy);
  }
  return flagged;
}

Result<FlaggedFiles> HistoryScanner::outgoing(const git::Repository& git, const git::Id& theirs, const git::Id& ours,
                                              const std::stop_token& stop) {
  const auto unsent = std::ranges::to<std::set>(TRY(git::commits_between(git, theirs, ours)));
  // While an earlier finding still halts sync, nothing is sent, so only new commits need a scan.
  if (TRY(recheck(git, scanned_since_halt_, &unsent)).files.empty()) scanned_since_halt_.clear();
  const ExclusionCheck check = TRY(current_check());
  FindingsByCommit found;
  for (const git::Id& commit : unsent) {
    if (stop.stop_requested()) return fail(Code::unavailable, msg("common.stopping", "Memoor is stopping."));
    if (scanned_since_halt_.contains(commit)) continue;
    auto findings = TRY(scan_commit(git, commit, check));
    if (!findings.empty()) found[commit] = findings;
    scanned_since_halt_[commit] = std::move(findings);
  }
  if (!found.empty()) {
    await_scan();
    const Lock lock(mutex_);
    for (auto& [commit, findings] : found) flagged_[commit] = std::move(findings);
    may_have_orphans_ = true;
    if (is_loaded_) save();
  }
  FlaggedFiles flagged = TRY(recheck(git, scanned_since_halt_, &unsent));
  if (flagged.files.empty()) scanned_since_halt_.clear();
  return flagged;
}

Result<> HistoryScanner::load(const git::Repository& git) {
  if (const Lock lock(mutex_); is_loaded_) return {};
  const Json json = parse_json(TRY(read_file(home_.history_scan())).value_or("")).value_or(Json());
  const ExclusionCheck check = TRY(current_check());
  FindingsByCommit kept;
  for (const Json& commit : member(json, "flagged")) {
    if (!commit.is_string() || !git.commit(commit.get<git::Id>())) continue;
    kept[commit.get<git::Id>()] = TRY(scan_commit(git, commit.get<git::Id>(), check));
  }
  const Lock lock(mutex_);
  progress_ = {text_of(json, "rules"), text_of(json, "tip"), member(json, "reads_all") != false};
  flagged_.merge(kept);
  is_loaded_ = may_have_orphans_ = true;
  return {};
}

/// A failure is harmless: without the file, the history is scanned again.
void HistoryScanner::save() {
  Json json = {{"rules", progress_.rules}, {"tip", progress_.tip}, {"reads_all", progress_.reads_all}};
  for (const auto& [commit, findings] : flagged_) {
    if (!findings.empty()) json["flagged"].push_back(commit);
  }
  (void)write_file(home_.history_scan(), dump(json), Sync::no);
}

/// Runs on `thread_`, the only thread that changes `progress_`.
Result<> HistoryScanner::continue_scan(const std::stop_token& stop) {
  const git::Repository git = TRY(git::Repository::open(reader_.vault().folder()));
  TRY(load(git));
  const std::string rules = digest_of_rules(*reader_.vault().policy());
  Lock lock(mutex_);
  const git::Id head = TRY(git.head()).commit;
  if (rules != progress_.rules) progress_ = {rules};
  if (!TRY(git::is_ancestor(git, progress_.tip, head))) progress_.reads_all = may_have_orphans_ = true;
  Progress start = progress_;
  std::set<git::Id> orphans;
  if (std::exchange(may_have_orphans_, false)) orphans.insert_range(flagged_ | std::views::keys);
  lock.unlock();

  if (!orphans.empty()) {
    for (const git::Id& commit : TRY(git::commits_between(git, {}, head))) orphans.erase(commit);
  }
  auto commits = TRY(git::commits_between(git, start.tip, head));
  // The text of a record that has become private is in commits that passed before.
  if (!start.reads_all && TRY(has_withdrawal(git, commits))) {
    start = {rules};
    commits = TRY(git::commits_between(git, {}, head));
  }
  lock.lock();
  progress_ = start;
  for (const git::Id& commit : orphans) flagged_.erase(commit);
  if (commits.empty()) progress_.tip = head;
  lock.unlock();

  const ExclusionCheck check = TRY(current_check());
  for (const git::Id& commit : commits) {
    if (stop.stop_requested()) return {};
    std::vector<Finding> findings;
    if (start.reads_all || !TRY(git::is_by_memoor(git, commit))) findings = TRY(scan_commit(git, commit, check));
    lock.lock();
    if (!findings.empty()) flagged_[commit] = std::move(findings);
    progress_.tip = commit;
    lock.unlock();
  }
  lock.lock();
  progress_.reads_all = false;
  return {};
}

void HistoryScanner::await_scan() {
  const auto policy = reader_.vault().policy();
  // If POLICY.md cannot be read, the rules in force are only a guess.
  if (policy->is_closed || !reader_.await_first_scan()) return;
  const auto head = reader_.snapshot()
                        .and_then([](const auto& view) {
                          return view->repository(vault::RepoId::vault).and_then(&git::Repository::head);
                        })
                        .value_or(git::Head());
  Lock lock(mutex_);
  const bool is_current = progress_.tip == head.commit && progress_.rules == digest_of_rules(*policy);
  if (!is_scanning_ && (!is_current || may_have_orphans_)) {
    is_scanning_ = true;
    thread_ = std::jthread([this](const std::stop_token& stop) {
      // A purge can take commits away meanwhile. The next status tries again.
      (void)catch_exceptions("Reading the history", [&] { return continue_scan(stop); });
      const Lock done(mutex_);
      if (is_loaded_) save();
      is_scanning_ = false;
      scan_ended_.notify_all();
    });
  }
  scan_ended_.wait_for(lock, kScanWait, [&]() REQUIRES(mutex_) { return !is_scanning_; });
}

std::vector<Problem> HistoryScanner::problems() {
  await_scan();
  const Lock lock(mutex_);
  if (flagged_.empty()) return {};
  const FlaggedFiles flagged =
      git::Repository::open(reader_.vault().folder())
          .and_then([&](const auto& git) REQUIRES(mutex_) { return recheck(git, flagged_, nullptr); })
          .value_or(FlaggedFiles());
  auto problems = std::ranges::to<std::vector>(flagged.files | std::views::transform(problem_of));
  if (flagged.more > 0) {
    problems.push_back(
        {".git", 0,
         msg("history.holds_more",
             "Git's history holds {} more like those. `memoor purge --history --dry-run` lists them.", flagged.more)});
  }
  return problems;
}

Result<FlaggedFiles> HistoryScanner::unsent() {
  await_scan();
  const git::Repository git = TRY(git::Repository::open(reader_.vault().folder()));
  const auto commits = std::ranges::to<std::set>(TRY(unsent_commits(home_, git)));
  const Lock lock(mutex_);
  return recheck(git, flagged_, &commits);
}

}  // namespace memoor
