#include "home/home_checks.hpp"

#include <algorithm>
#include <charconv>

#include "record/layout.hpp"
#include "record/policy.hpp"
#include "support/text.hpp"
#include "vault/pages.hpp"

namespace memoor {
namespace {

/// Raise it with any change to a file or table in `state/` that an older Memoor would misread.
constexpr int kStateFormat = 2;

Result<> check_state_format(const Home& home) {
  const auto text = TRY(read_file(home.state_format()));
  if (!text) return {};
  const std::string digits(trim(*text));
  const char* const end = digits.data() + digits.size();
  int format = 0;
  if (std::from_chars(digits.data(), end, format).ptr != end || format < 1) {
    return fail(
        Code::unreadable_file, msg("home.no_format", "{} does not hold a format number.", home.state_format().string()),
        msg("home.restore_format", "Restore it from a backup, or delete it if no newer Memoor has used this home."));
  }
  if (format <= kStateFormat) return {};
  return fail(
      Code::unreadable_file,
      msg("home.newer_format", "{} was written by a newer Memoor: it has format {}, and this one reads up to {}.",
          home.state().string(), format, kStateFormat),
      msg("home.upgrade_or_restore", "Upgrade Memoor, or restore a backup from before the newer one ran."));
}

Result<Path> resolved(const Path& folder) {
  std::error_code error;
  Path path = weakly_canonical(absolute(folder, error), error);
  if (error) return file_error("find", folder, error);
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

bool is_within(const Path& path, const Path& folder) { return std::ranges::mismatch(path, folder).in2 == folder.end(); }

Result<vault::Vault::Paths> resolve_paths(const Path& vault, const Home& home) {
  vault::Vault::Paths paths;
  paths.home = Home(TRY(resolved(home.top())));
  paths.vault = TRY(resolved(vault));
  const Path& top = paths.home.top();
  if (is_within(top, paths.vault) || is_within(paths.vault, paths.home.state()) ||
      is_within(paths.vault, paths.home.index())) {
    return fail(
        Code::invalid_request,
        msg("home.overlaps_vault", "The vault {} overlaps the private folders of the home {}.", paths.vault.string(),
            top.string()),
        msg("home.choose_outside",
            "Choose a `--home` outside the vault, so that tokens and private records cannot be synced with it."));
  }
  return paths;
}

Result<> check_vault_is_there(const Path& vault, const Home& home) {
  // Every release writes the first file once it has set up a vault. The second file covers a vault whose policy was
  // never readable.
  std::error_code ignored;
  const bool has_had_one = exists(home.last_good_policy(), ignored) || exists(home.tidy_db(), ignored);
  if (!has_had_one || vault::holds_vault(vault)) return {};
  return fail(
      Code::unavailable,
      msg("home.vault_missing", "The vault is missing: this home has had one, and {} holds none.", vault.string()),
      msg("home.find_vault",
          "Mount it or put it back. If it has moved, or to use another folder, run `memoor init --vault FOLDER`. To "
          "start with an empty one, run `memoor init --new`."));
}

Result<> check_formats(const Path& vault, const Home& home) {
  TRY(check_state_format(home));
  return check_vault_format(read_file(vault / kPolicyPath, vault::kMaxPageBytes).value_or("").value_or(""));
}

Result<> mark_format(const Home& home) {
  const std::string mark = fmt("{}\n", kStateFormat);
  return TRY(read_file(home.state_format())) == mark ? Result<>() : write_file(home.state_format(), mark);
}

}  // namespace memoor
