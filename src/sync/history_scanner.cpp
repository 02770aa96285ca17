#include "sync/history_scanner.hpp"

#include <ranges>
#include <utility>

#include "git/ancestry.hpp"
#include "support/crypto.hpp"
#include "support/exceptions.hpp"
#include "support/format.hpp"
#include "support/members.hpp"
#include "support/version.hpp"

namespace memoor::sync {
namespace {

constexpr size_t kMostNamed = 20;
constexpr std::chrono::milliseconds kStatusPatience{1'000};

Path progress_file(const Core& core) { return core.options.home / "index" / "screened.json"; }

std::string digest_of_rules(const Policy& policy) {
  return sha256(fmt("{} {} {}", version(), policy.commit_sensitive, folder_rules_key(policy)));
}

Problem problem_of(const FlaggedFile& file) {
  constexpr std::string_view kRemedy =
      "`memoor purge --history` takes it out of Git, and keeps your files on the disk.";
  return {file.path, file.line,
          file.is_private ? fmt("This is private, and Git's history holds it. {}", kRemedy)
                          : fmt("Git's history holds a secret from this line. {} If it is no secret, run `memoor sync "
                                "--allow-secret` with this name.",
                                kRemedy)};
}

}  // namespace

/// Judges the first few again, and forgets those that the owner has since opened or allowed.
Result<FlaggedFiles> HistoryScanner::standing(const git::Repository& git, Sightings& sightings,
                                              const std::set<git::Id>* among) {
  const Judge judge = judge_with(*core_.vault, TRY(owners_terms(core_)));
  std::map<std::string, Objection> named;
  std::set<std::string> others;
  for (auto& [commit, list] : sightings) {
    if (list.empty() || (among != nullptr && !among->contains(commit)) || !git.commit(commit)) continue;
    for (Sighting& sighting : list) {
      const std::string name = sighting.name();
      if (named.contains(name)) continue;
      if (named.size() == kMostNamed) {
        others.insert(name);
      } else if (const auto objection = TRY(judge(sighting.path, TRY(sighting.bytes(git))))) {
        named[name] = *objection;
      } else {
        sighting.commit.clear();
      }
    }
    std::erase_if(list, [](const Sighting& sighting) { return sighting.commit.empty(); });
  }
  FlaggedFiles flagged{.more = others.size()};
  for (const auto& [name, objection] : named) {
    flagged.files.emplace_back(name, objection.line, objection.ground == Ground::privacy);
  }
  return flagged;
}

Result<FlaggedFiles> HistoryScanner::outgoing(const git::Repository& git, const git::Id& theirs, const git::Id& ours,
                                              const std::stop_token& stop) {
  const auto unsent = std::ranges::to<std::set>(TRY(git::commits_between(git, theirs, ours)));
  // While a cause stands, nothing is sent, and only new commits need reading.
  if (TRY(standing(git, halting_, &unsent)).files.empty()) halting_.clear();
  const Judge judge = judge_with(*core_.vault, TRY(owners_terms(core_)));
  Sightings found;
  for (const git::Id& commit : unsent) {
    if (stop.stop_requested()) return fail(Code::unavailable, "Memoor is stopping.");
    if (halting_.contains(commit)) continue;
    auto sightings = TRY(screen(git, commit, judge));
    if (!sightings.empty()) found[commit] = sightings;
    halting_[commit] = std::move(sightings);
  }
  if (!found.empty()) {
    await_reading();
    const std::scoped_lock lock(mutex_);
    for (auto& [commit, sightings] : found) flagged_[commit] = std::move(sightings);
    has_strangers_ = true;
    if (is_loaded_) save();
  }
  FlaggedFiles flagged = TRY(standing(git, halting_, &unsent));
  if (flagged.files.empty()) halting_.clear();
  return flagged;
}

Result<> HistoryScanner::load(const git::Repository& git) {
  const Json json = parse_json(TRY(read_file(progress_file(core_))).value_or("")).value_or(Json());
  const Judge judge = judge_with(*core_.vault, TRY(owners_terms(core_)));
  Sightings kept;
  for (const Json& commit : member(json, "flagged")) {
    if (!commit.is_string() || !git.commit(commit.get<git::Id>())) continue;
    kept[commit.get<git::Id>()] = TRY(screen(git, commit.get<git::Id>(), judge));
  }
  const std::scoped_lock lock(mutex_);
  progress_ = {text_of(json, "rules"), text_of(json, "tip"), member(json, "reads_all") != false};
  flagged_.merge(kept);
  is_loaded_ = has_strangers_ = true;
  return {};
}

/// Without the file, the history is only read again.
void HistoryScanner::save() {
  Json json = {{"rules", progress_.rules}, {"tip", progress_.tip}, {"reads_all", progress_.reads_all}};
  for (const auto& [commit, sightings] : flagged_) {
    if (!sightings.empty()) json["flagged"].push_back(commit);
  }
  (void)write_file(progress_file(core_), dump(json), Sync::no);
}

Result<> HistoryScanner::read_commits(const git::Repository& git, std::span<const git::Id> commits,
                                      const std::stop_token& stop) {
  const Judge judge = judge_with(*core_.vault, TRY(owners_terms(core_)));
  for (const git::Id& commit : commits) {
    if (stop.stop_requested()) return {};
    std::vector<Sighting> sightings;
    if (progress_.reads_all || !TRY(git::is_by_memoor(git, commit))) sightings = TRY(screen(git, commit, judge));
    const std::scoped_lock lock(mutex_);
    if (!sightings.empty()) flagged_[commit] = std::move(sightings);
    progress_.tip = commit;
  }
  const std::scoped_lock lock(mutex_);
  progress_.reads_all = false;
  return {};
}

/// On the reader's thread, the only one that changes `progress_`.
Result<> HistoryScanner::read_on(const std::stop_token& stop) {
  const git::Repository git = TRY(git::Repository::open(core_.vault->folder()));
  if (!is_loaded_) TRY(load(git));
  const std::string rules = digest_of_rules(*core_.vault->policy());
  std::unique_lock lock(mutex_);
  const git::Id head = TRY(git.head()).commit;
  if (rules != progress_.rules) progress_ = {rules};
  if (!TRY(git::is_ancestor(git, progress_.tip, head))) progress_.reads_all = has_strangers_ = true;
  const git::Id known = progress_.tip;
  std::set<git::Id> strangers;
  if (std::exchange(has_strangers_, false)) strangers.insert_range(flagged_ | std::views::keys);
  lock.unlock();

  if (!strangers.empty()) {
    for (const git::Id& commit : TRY(git::commits_between(git, {}, head))) strangers.erase(commit);
  }
  const auto commits = TRY(git::commits_between(git, known, head));
  lock.lock();
  for (const git::Id& commit : strangers) flagged_.erase(commit);
  if (commits.empty()) progress_.tip = head;
  lock.unlock();
  return read_commits(git, commits, stop);
}

void HistoryScanner::await_reading() {
  const auto policy = core_.vault->policy();
  // What a policy that cannot be read keeps closed is only a guess.
  if (policy->is_closed || !core_.writer->await_first_scan()) return;
  const auto head = core_.vault->read()
                        .and_then([](const auto& view) {
                          return view->repository(vault::RepoId::vault).and_then(&git::Repository::head);
                        })
                        .value_or(git::Head());
  std::unique_lock lock(mutex_);
  const bool is_current = progress_.tip == head.commit && progress_.rules == digest_of_rules(*policy);
  if (!is_reading_ && (!is_current || has_strangers_)) {
    is_reading_ = true;
    reader_ = std::jthread([this](const std::stop_token& stop) {
      // A purge can take commits away meanwhile. The next status tries again.
      (void)catch_exceptions("Reading the history", [&] { return read_on(stop); });
      const std::scoped_lock done(mutex_);
      if (is_loaded_) save();
      is_reading_ = false;
      has_read_.notify_all();
    });
  }
  has_read_.wait_for(lock, kStatusPatience, [&] { return !is_reading_; });
}

std::vector<Problem> HistoryScanner::problems() {
  await_reading();
  const std::scoped_lock lock(mutex_);
  if (flagged_.empty()) return {};
  const FlaggedFiles flagged = git::Repository::open(core_.vault->folder())
                                   .and_then([&](const auto& git) { return standing(git, flagged_, nullptr); })
                                   .value_or(FlaggedFiles());
  auto problems = std::ranges::to<std::vector>(flagged.files | std::views::transform(problem_of));
  if (flagged.more > 0) {
    problems.push_back(
        {".git", 0,
         fmt("Git's history holds {} more like those. `memoor purge --history --dry-run` lists them.", flagged.more)});
  }
  return problems;
}

Result<FlaggedFiles> HistoryScanner::unsent() {
  await_reading();
  const git::Repository git = TRY(git::Repository::open(core_.vault->folder()));
  const auto commits = std::ranges::to<std::set>(TRY(unsent_commits(core_, git)));
  const std::scoped_lock lock(mutex_);
  return standing(git, flagged_, &commits);
}

}  // namespace memoor::sync
