#include "memory/project/checkout.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "git/identity.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

namespace fs = std::filesystem;

/// With a remote, the first commit only serves to follow a change of address, which is not worth a long walk.
constexpr size_t kMaxCommitsWithRemote = 3'000;

constexpr auto kManifests = std::to_array<std::string_view>(
    {"package.json", "deno.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py", "pom.xml", "build.gradle",
     "build.gradle.kts", "composer.json", "Gemfile", "mix.exs", "pubspec.yaml", "Package.swift"});

bool is_home_folder(const Path& folder) {
  std::error_code ignored;
  return fs::equivalent(folder, get_env("HOME").value_or(""), ignored);
}

/// The nearest folder below the work tree's top that has a package's manifest.
std::string package_of(const Path& folder) {
  std::error_code ignored;
  Path package;
  for (Path at = fs::canonical(folder, ignored); at.has_relative_path(); at = at.parent_path()) {
    if (exists(at / ".git", ignored)) return package.empty() ? "" : package.lexically_relative(at).string();
    const auto is_here = [&](std::string_view name) { return exists(at / name, ignored); };
    if (package.empty() && std::ranges::any_of(kManifests, is_here)) package = at;
    if (at.filename() == "node_modules") package.clear();
  }
  return "";
}

}  // namespace

std::string Checkout::commit_name() const { return first_commit.empty() ? "" : "commit:" + first_commit.substr(0, 12); }

std::string Checkout::repository() const { return remote.empty() ? commit_name() : remote; }

std::string plain_remote(std::string_view address) {
  // A password may hold any character, so all before the last `@` goes.
  static const RE2 url(R"((?s)[a-z][a-z0-9+.:-]*://(?:.*@)?(\[[^\]]*\]|[^/:]+)(?::\d*)?/+([^?#]*).*)");
  static const RE2 ssh(R"((?s)(?:.*@)?([^/:]{2,}):/*([^?#]*).*)");
  static const RE2 bare(R"((?:file://)?(/.*[^/]\.git)/*)"), ending(R"((?:/*\.git)?/*$)");
  const std::string lower = ascii_lower(trim(address));
  std::string host, path;
  const bool is_known = RE2::FullMatch(lower, bare, &path) || RE2::FullMatch(lower, url, &host, &path) ||
                        (!lower.contains("://") && RE2::FullMatch(lower, ssh, &host, &path));
  if (!is_known) return "";
  RE2::Replace(&path, ending, "");
  return host.empty() ? path : fmt("{}/{}", host, path);
}

std::optional<Checkout> find_checkout(const Path& folder) {
  const auto repository = git::find_repository(folder);
  if (!repository) return std::nullopt;
  // `site/.git` and `site/.bare` are named by their parent; a bare `site.git` or a submodule by itself.
  const Path top = repository->filename().string().starts_with('.') ? repository->parent_path() : *repository;
  if (is_home_folder(top)) return std::nullopt;
  Checkout checkout{.folder = top, .remote = plain_remote(git::remote_address(*repository))};
  checkout.first_commit = git::first_commit(*repository, checkout.remote.empty() ? SIZE_MAX : kMaxCommitsWithRemote);
  checkout.package = package_of(folder);
  return checkout;
}

std::optional<Checkout> recorded_checkout(const Path& folder, std::string_view remote) {
  if (!folder.is_absolute() || !folder.has_relative_path() || is_home_folder(folder)) return std::nullopt;
  if (auto found = find_checkout(folder)) return found;
  Checkout gone{.folder = folder, .remote = plain_remote(remote)};
  gone.is_lookup = gone.remote.empty();
  return gone;
}

}  // namespace memoor
