#include "memory/project/projects.hpp"

#include <algorithm>

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxCheckouts = 10'000;
/// How many of a scope's newest records are read to learn whose it is.
constexpr size_t kSampledRecords = 30;
constexpr size_t kMaxProjectNameBytes = 150;

std::string_view path_on_host(std::string_view remote) { return remote.substr(remote.find('/') + 1); }

bool is_same_checkout(const Checkout& a, const Checkout& b) {
  return a.folder == b.folder && a.remote == b.remote && a.first_commit == b.first_commit;
}

/// The known checkout of the same repository. Forks and copies of a template share a first commit, so two remotes are
/// two repositories, unless one has replaced the other or only the host's alias differs.
const KnownCheckout* find_known(std::span<const KnownCheckout> known, const Checkout& ours) {
  const auto has_remote = [&](const std::string& scope) {
    return std::ranges::any_of(known,
                               [&](const auto& one) { return one.scope == scope && !one.checkout.remote.empty(); });
  };
  const auto closeness = [&](const KnownCheckout& one) {
    const Checkout& theirs = one.checkout;
    const bool is_same_folder = theirs.folder == ours.folder;
    if (is_same_checkout(theirs, ours)) return 6;
    if (!ours.remote.empty() && theirs.remote == ours.remote) return 5;
    if (!ours.first_commit.empty() && theirs.first_commit == ours.first_commit) {
      if (is_same_folder) return 4;
      if (ours.remote.empty() || path_on_host(theirs.remote) == path_on_host(ours.remote) || !has_remote(one.scope))
        return 3;
    }
    // A young repository gets its first commit, has it amended, and gets a remote.
    if (is_same_folder && theirs.remote.empty()) return 2;
    const bool is_gone = ours.is_lookup && ours.repository().empty();
    return is_gone && (ours.folder + "/").starts_with(theirs.folder + "/") ? 1 : 0;
  };
  const auto best = std::ranges::max_element(known, {}, closeness);
  return best != known.end() && closeness(*best) > 0 ? &*best : nullptr;
}

std::string scope_named(std::string name) {
  std::ranges::replace(name, ',', '-');
  return parse_scope(fmt("{}{}", kProjectPrefix, truncate(name, kMaxProjectNameBytes))).value_or("");
}

/// The scopes that the repository could have, shortest first: `backend`, `acme/backend`, `github.com/acme/backend`.
std::vector<std::string> names_for(const Checkout& checkout) {
  const std::string path = checkout.remote.empty() ? checkout.folder : checkout.remote;
  const auto parts = split(std::string_view(path).substr(0, path.size() - (path.ends_with(".git") ? 4 : 0)), '/');
  std::vector<std::string> scopes;
  for (size_t count = 1; count <= std::min<size_t>(parts.size(), checkout.remote.empty() ? 2 : 3); ++count) {
    scopes.push_back(scope_named(join(std::span(parts).last(count), "/")));
  }
  const std::string digest = sha256(checkout.repository() + checkout.folder).substr(0, 8);
  scopes.push_back(scope_named(fmt("{}-{}", truncate(parts.back(), kMaxProjectNameBytes / 2), digest)));
  scopes.push_back(scope_named(digest));
  std::erase(scopes, "");
  return scopes;
}

/// Each project scope that has records, with the repositories that those name.
Result<std::map<std::string, std::set<std::string>>> repositories_by_scope(vault::View& view) {
  std::map<std::string, std::set<std::string>> scopes;
  for (const vault::RecordCount& count : TRY(view.record_counts())) {
    if (!count.scope.starts_with(kProjectPrefix) || scopes.contains(count.scope)) continue;
    auto& repositories = scopes[count.scope];
    for (const auto& stored :
         TRY(view.select({.now = view.now(), .scopes = {count.scope}, .limit = kSampledRecords}))) {
      if (!stored.record.project_repository.empty()) repositories.insert(stored.record.project_repository);
    }
  }
  return scopes;
}

}  // namespace

Result<std::unique_ptr<Projects>> Projects::open(const Path& file, VaultReader& reader, access::Registry& registry,
                                                 access::AuditLog& audit, OnMove on_move) {
  std::unique_ptr<Projects> projects(new Projects(reader, registry, audit));
  projects->on_move_ = std::move(on_move);
  const Lock lock(projects->mutex_);
  projects->database_ = TRY(sql::Database::open(file, sql::Durability::full));
  TRY(projects->database_.script(
      "CREATE TABLE IF NOT EXISTS checkouts (folder TEXT NOT NULL, remote TEXT NOT NULL, first_commit TEXT NOT NULL, "
      "scope TEXT NOT NULL)"));
  TRY(projects->load());
  return projects;
}

Result<> Projects::load() {
  known_ = TRY(database_.all("SELECT * FROM checkouts ORDER BY rowid", {}, [](const sql::Row& row) {
    return KnownCheckout{{row.text(0), row.text(1), row.text(2)}, row.text(3)};
  }));
  return {};
}

Result<> Projects::save(const Checkout& checkout, const std::string& scope) {
  TRY(database_.transact([&]() REQUIRES(mutex_) -> Result<> {
    // This describes the same checkout better, now that it has a commit or a remote.
    TRY(database_.run("DELETE FROM checkouts WHERE folder = ? AND remote = '' AND scope = ?",
                      {checkout.folder, scope}));
    return database_.run("INSERT INTO checkouts VALUES (?, ?, ?, ?)",
                         {checkout.folder, checkout.remote, checkout.first_commit, scope});
  }));
  return load();
}

Result<> Projects::rename(const std::string& from, const std::string& into) {
  TRY(on_move_(from, into));
  TRY(database_.run("UPDATE checkouts SET scope = ? WHERE scope = ?", {into, from}));
  return load();
}

Result<std::string> Projects::choose_scope(const Checkout& checkout) {
  const std::vector<std::string> names = names_for(checkout);
  if (checkout.is_lookup && checkout.repository().empty()) return names.front();
  const auto is_claimed = [&](const std::string& scope)
                              REQUIRES(mutex_) { return std::ranges::contains(known_, scope, &KnownCheckout::scope); };
  const auto in_vault = TRY(repositories_by_scope(*TRY(reader_.scanned_snapshot())));
  for (const auto& [scope, repositories] : in_vault) {
    const bool is_ours = repositories.contains(checkout.remote) || repositories.contains(checkout.commit_name());
    if (is_ours && !is_claimed(scope)) return scope;
  }
  const auto is_free = [&](const std::string& scope) REQUIRES(mutex_) {
    return !is_claimed(scope) && (!in_vault.contains(scope) || in_vault.at(scope).empty());
  };
  // Records and tokens may already use the name of the folder.
  std::string of_folder = names_for({.folder = checkout.folder}).front();
  const auto names_it = [&](const access::Client& client) {
    return client.default_scope == of_folder || std::ranges::contains(client.scopes, of_folder);
  };
  if (is_free(of_folder) && (in_vault.contains(of_folder) || std::ranges::any_of(TRY(registry_.all()), names_it))) {
    return of_folder;
  }
  const auto free = std::ranges::find_if(names, is_free);
  return free == names.end() ? names.back() : *free;
}

Result<access::Client> Projects::place(access::Client caller, const Checkout& checkout) {
  const Lock lock(mutex_);
  const KnownCheckout* known = find_known(known_, checkout);
  const std::string scope = known != nullptr ? known->scope : TRY(choose_scope(checkout));
  caller.workplace = {scope, checkout.repository(), checkout.package};
  if (!caller.allows_scope(scope)) return caller;
  caller.default_scope = scope;
  const bool is_new = known == nullptr || !is_same_checkout(known->checkout, checkout);
  // A full disk must not stop reads.
  if (is_new && !checkout.is_lookup && known_.size() < kMaxCheckouts) (void)save(checkout, scope);
  return caller;
}

Result<std::vector<KnownCheckout>> Projects::list(const access::Client& caller) {
  TRY(access::require_role(caller, access::Role::owner, "list the projects"));
  const Lock lock(mutex_);
  return known_;
}

Result<> Projects::move(const access::Client& caller, const std::string& scope, const Checkout& checkout) {
  return audit_.as_owner(caller, "MOVE_PROJECT", "move a project", [&]() -> Result<> {
    if (!scope.starts_with(kProjectPrefix)) {
      return fail(Code::invalid_request,
                  msg("request.not_a_project_scope", "A repository's scope must be `project:<name>`."));
    }
    const Lock lock(mutex_);
    const KnownCheckout* known = find_known(known_, checkout);
    const std::string old_scope = known != nullptr ? known->scope : "";
    if (old_scope == scope) return {};
    if (const auto holder = std::ranges::find(known_, scope, &KnownCheckout::scope); holder != known_.end()) {
      TRY(rename(scope, TRY(choose_scope(holder->checkout))));
    }
    return old_scope.empty() ? save(checkout, scope) : rename(old_scope, scope);
  });
}

}  // namespace memoor
