#include "home/places.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "vault/adoption.hpp"

namespace memoor {
namespace {

Result<Path> resolved(const Path& folder) {
  std::error_code error;
  Path path = weakly_canonical(absolute(folder, error), error);
  if (error) return file_error("find", folder, error);
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

bool is_within(const Path& path, const Path& folder) { return std::ranges::mismatch(path, folder).in2 == folder.end(); }

Result<vault::Vault::Paths> find_places(const ServiceOptions& options) {
  const Path home = TRY(resolved(options.home));
  vault::Vault::Paths places{TRY(resolved(options.vault)), home / "state", home / "index"};
  if (is_within(home, places.vault) || is_within(places.vault, places.state) || is_within(places.vault, places.index)) {
    return fail(Code::invalid_request,
                fmt("The vault {} overlaps the private folders of the home {}.", places.vault.string(), home.string()),
                "Choose a `--home` outside the vault, so that tokens and private records cannot be synced with it.");
  }
  return places;
}

Result<> check_vault_is_there(const Path& vault, const Path& state) {
  // Every release has written the first file once it had laid a vault out. The second is there for a policy that was
  // never readable.
  std::error_code ignored;
  const bool has_had_one = exists(state / "last-good-policy.md", ignored) || exists(state / "tidy.db", ignored);
  if (!has_had_one || vault::holds_vault(vault)) return {};
  return fail(
      Code::unavailable, fmt("The vault is missing: this home has had one, and {} holds none.", vault.string()),
      "Mount it or put it back. If it has moved, or to use another folder, run `memoor init --vault FOLDER`. To "
      "start with an empty one, run `memoor init --new`.");
}

}  // namespace memoor
