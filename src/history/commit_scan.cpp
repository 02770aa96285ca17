#include "history/commit_scan.hpp"

#include "git/ancestry.hpp"
#include "support/text.hpp"

namespace memoor {

std::string Finding::name() const { return path.empty() ? "commit:" + commit.substr(0, 10) : path; }

Result<std::string> Finding::bytes(const git::Repository& git) const {
  return path.empty() ? TRY(git.commit(commit)).message : TRY(git.blob(blob));
}

Result<std::vector<Finding>> scan_commit(const git::Repository& git, const git::Id& id, const ExclusionCheck& check) {
  std::vector<Finding> found;
  const git::Commit commit = TRY(git.commit(id));
  if (const auto violation = TRY(check("", commit.message))) found.emplace_back(id, "", "", *violation);
  for (const git::Change& change : TRY(git::versions_added(git, commit))) {
    const auto violation = TRY(check(change.path, TRY(git.blob(change.after))));
    if (violation) found.emplace_back(id, change.path, change.after, *violation);
  }
  return found;
}

Result<std::vector<Finding>> scan_commits(const git::Repository& git, std::span<const git::Id> commits,
                                          const ExclusionCheck& check) {
  std::vector<Finding> found;
  for (const git::Id& commit : commits) found.append_range(TRY(scan_commit(git, commit, check)));
  return found;
}

std::string short_branch_name(std::string_view branch) {
  constexpr std::string_view kHeads = "refs/heads/";
  return std::string(branch.starts_with(kHeads) ? branch.substr(kHeads.size()) : branch);
}

bool awaits_replacement(const Home& home) {
  std::error_code ignored;
  return exists(home.replace_remote_flag(), ignored);
}

Result<std::vector<git::Id>> unsent_commits(const Home& home, const git::Repository& git) {
  const git::Head head = TRY(git.head());
  auto tracked = TRY(git.references(std::string(kTrackingPrefix)));
  return git::commits_between(git, awaits_replacement(home) ? "" : tracked[short_branch_name(head.branch)],
                              head.commit);
}

Result<> allow_secrets(VaultReader& reader, const Home& home, std::string_view name) {
  while (name.ends_with('/')) name.remove_suffix(1);
  const auto is_named = [&](const std::string& other) {
    return other == name || (other.starts_with(name) && other[name.size()] == '/');
  };
  const ExclusionCheck check_any = exclusion_check(reader, {});
  const ExclusionCheck check = [&](const std::string& path,
                                   const std::string& bytes) -> Result<std::optional<Violation>> {
    return path.empty() || is_named(path) ? check_any(path, bytes) : std::nullopt;
  };
  const git::Repository git = TRY(git::Repository::open(reader.vault().folder()));
  const auto commits = TRY(git::commits_between(git, {}, TRY(git.head()).commit));
  AllowedSecrets allowed = TRY(AllowedSecrets::load(home));
  bool is_found = false;
  for (const Finding& finding : TRY(scan_commits(git, commits, check))) {
    if (!is_named(finding.name())) continue;
    if (finding.violation.kind == ViolationKind::privacy) {
      return fail(
          Code::forbidden,
          msg("history.private_file", "The file {} is private, so it cannot be let through.", quote(finding.path)),
          msg("history.purge_it", "Run `memoor purge --history`, which takes it out of Git and keeps it on the disk."));
    }
    allowed.allow(finding.path, TRY(finding.bytes(git)));
    is_found = true;
  }
  if (is_found) return allowed.save(home);
  return fail(Code::not_found,
              msg("history.no_such_secret", "Git's history has no secret under the name {}.", quote(name)),
              msg("history.name_as_status", "Give the name as `memoor status` does."));
}

}  // namespace memoor
