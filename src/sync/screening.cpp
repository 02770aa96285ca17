#include "sync/screening.hpp"

#include "git/ancestry.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "sync/purges.hpp"

namespace memoor::sync {

std::string Sighting::name() const { return path.empty() ? "commit:" + commit.substr(0, 10) : path; }

Result<std::string> Sighting::bytes(const git::Repository& git) const {
  return path.empty() ? TRY(git.commit(commit)).message : TRY(git.blob(blob));
}

Result<std::vector<Sighting>> screen(const git::Repository& git, const git::Id& id, const Judge& judge) {
  std::vector<Sighting> found;
  const git::Commit commit = TRY(git.commit(id));
  if (const auto objection = TRY(judge("", commit.message))) found.emplace_back(id, "", "", *objection);
  for (const git::Change& change : TRY(git::versions_added(git, commit))) {
    const auto objection = TRY(judge(change.path, TRY(git.blob(change.after))));
    if (objection) found.emplace_back(id, change.path, change.after, *objection);
  }
  return found;
}

Result<std::vector<Sighting>> screen(const git::Repository& git, std::span<const git::Id> commits, const Judge& judge) {
  std::vector<Sighting> found;
  for (const git::Id& commit : commits) found.append_range(TRY(screen(git, commit, judge)));
  return found;
}

Result<std::vector<git::Id>> unsent_commits(const Core& core, const git::Repository& git) {
  const git::Head head = TRY(git.head());
  auto tracked = TRY(git.references(std::string(kTrackingPrefix)));
  return git::commits_between(git, awaits_replacement(core) ? "" : tracked[short_name(head.branch)], head.commit);
}

Result<Terms> owners_terms(const Core& core) {
  return AllowedSecrets::load(core.options.home).transform([](AllowedSecrets allowed) {
    return Terms{std::move(allowed)};
  });
}

Result<> allow_secrets(Core& core, std::string_view name) {
  while (name.ends_with('/')) name.remove_suffix(1);
  const auto is_named = [&](const std::string& other) {
    return other == name || (other.starts_with(name) && other[name.size()] == '/');
  };
  const Judge whole = judge_with(*core.vault, {});
  const Judge judge = [&](const std::string& path, const std::string& bytes) -> Result<std::optional<Objection>> {
    return path.empty() || is_named(path) ? whole(path, bytes) : std::nullopt;
  };
  const git::Repository git = TRY(git::Repository::open(core.vault->folder()));
  const auto commits = TRY(git::commits_between(git, {}, TRY(git.head()).commit));
  AllowedSecrets allowed = TRY(AllowedSecrets::load(core.options.home));
  bool is_found = false;
  for (const Sighting& sighting : TRY(screen(git, commits, judge))) {
    if (!is_named(sighting.name())) continue;
    if (sighting.objection.ground == Ground::privacy) {
      return fail(Code::forbidden, fmt("The file {} is private, so it cannot be let through.", quote(sighting.path)),
                  "Run `memoor purge --history`, which takes it out of Git and keeps it on the disk.");
    }
    allowed.allow(sighting.path, TRY(sighting.bytes(git)));
    is_found = true;
  }
  if (is_found) return allowed.save(core.options.home);
  return fail(Code::not_found, fmt("Git's history has no secret under the name {}.", quote(name)),
              "Give the name as `memoor status` does.");
}

}  // namespace memoor::sync
