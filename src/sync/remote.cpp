#include "sync/remote.hpp"

#include <re2/re2.h>

#include <ranges>

#include "git/filters.hpp"
#include "git/work_tree.hpp"
#include "history/commit_scan.hpp"
#include "http/client.hpp"
#include "http/message.hpp"
#include "support/text.hpp"

namespace memoor::sync {
namespace {

using namespace std::chrono_literals;

constexpr auto kQueryTimeout = 1min;
constexpr auto kTransferTimeout = 30min;
/// Git LFS finds its server through a remote's name. This one is defined for a single command.
constexpr std::string_view kLfsRemote = "memoor-sync";

/// Git's error on one line, without its hints, which are meant for someone who runs Git by hand.
Message cause_in(std::string_view errors) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(errors, '\n')) {
    if (!trim(line).empty() && !line.starts_with("hint:")) lines.push_back(trim(line));
  }
  const std::string text(truncate(without_passwords(join(lines, " ")), 500));
  // Git exits with 128 whatever the cause, so the usual ones are told by its words, which `LC_ALL=C` keeps in English.
  static const RE2 full("No space left on device"),
      refused("Authentication failed|Permission denied \\(|could not read (?:Username|Password)|error: 40[13]"),
      missing("(?i)repository (?:'.*' )?not found|does not appear to be a git repository"),
      unreachable(
          "(?i)could(?: not|n't) (?:resolve|connect)|failed to connect|connection refused|timed out|is unreachable");
  if (RE2::PartialMatch(text, full)) return msg("sync.disk_full", "{}", text);
  if (RE2::PartialMatch(text, refused)) return msg("sync.login_refused", "{}", text);
  if (RE2::PartialMatch(text, missing)) return msg("sync.no_repository", "{}", text);
  if (RE2::PartialMatch(text, unreachable)) return msg("sync.unreachable", "{}", text);
  return verbatim(text);
}

Message advice_on(std::string_view errors) {
  static const RE2 unsigned_commit("(?i)verified signature|unverified commit|(?:must be|not) signed|unsigned commit");
  if (RE2::PartialMatch(errors, unsigned_commit)) {
    return msg("sync.needs_signatures",
               "The remote takes only signed commits, and Memoor signs none. Exempt this repository from that rule.");
  }
  return msg("sync.check_remote",
             "Check `remote` under [sync], and that Git can fetch from it and push to it without asking anything.");
}

/// Scheme, user name, password with its colon, host, and the rest.
const RE2& address_with_login() {
  static const RE2 pattern(R"(^((?i:https?|ftps?)://)([^/:]*)(:[^/]*)?@([^/@]+)(/.*)?$)");
  return pattern;
}

/// `printf` is built into the shell, so no process has the values among its arguments.
constexpr std::string_view kLoginHelper =
    R"(!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$MEMOOR_GIT_USER" "$MEMOOR_GIT_PASSWORD"; }; f)";

/// Removes the password from an HTTP or FTP address, and the user name too, which may be a token.
std::string without_login(std::string address) {
  RE2::Replace(&address, address_with_login(), R"(\1\4\5)");
  return address;
}

/// Git LFS takes a folder only as a URL.
std::string lfs_address(const std::string& address, const Path& vault) {
  std::error_code error;
  const Path folder = std::filesystem::canonical(vault / address, error);
  return error ? without_login(address) : "file://" + folder.string();
}

/// Every user of the machine can read the arguments of Git and of its helpers, such as `git-remote-http`. So if
/// `address` has a login, this passes the login in the environment, through a credential helper that answers only for
/// that host. Git then uses the address without the login, even where Git's own settings include one.
void pass_login(const std::string& address, git::Invocation& invocation) {
  std::string scheme, user, password, host, rest;
  if (!RE2::FullMatch(address, address_with_login(), &scheme, &user, &password, &host, &rest)) return;
  const auto decoded = [](const std::string& text) { return http::percent_decode(text).value_or(text); };
  invocation.variables["MEMOOR_GIT_ADDRESS"] = address;
  invocation.variables["MEMOOR_GIT_USER"] = decoded(user);
  invocation.variables["MEMOOR_GIT_PASSWORD"] = password.empty() ? "" : decoded(password.substr(1));

  const std::string credential_key = fmt("credential.{}{}", scheme, host);
  std::vector<std::string> options = {
      fmt("--config-env=url.{}{}{}.insteadOf=MEMOOR_GIT_ADDRESS", scheme, host, rest),
      fmt("--config-env={}.username=MEMOOR_GIT_USER", credential_key),
  };
  // With a password, the user's own helpers are neither asked for another nor given this one to store.
  if (!password.empty()) options.insert(options.end(), {"-c", fmt("{}.helper=", credential_key)});
  options.insert(options.end(), {"-c", fmt("{}.helper={}", credential_key, kLoginHelper)});
  invocation.arguments.insert_range(invocation.arguments.begin(), options);
}

/// Sends the first request of `git clone`, without a credential.
Result<bool> allows_anonymous_clone(std::string_view url, const std::stop_token& stop) {
  while (url.ends_with('/')) url.remove_suffix(1);
  bool is_git = false;
  const auto reply = http::Client().send(
      {.url = fmt("{}/info/refs?service=git-upload-pack", url),
       .follow_redirects = true,
       .stop = stop,
       .receive = [](int, std::string_view) { return Result<>(); },
       .begin =
           [&](const http::Reply& head) {
             // A sign-in page answers with 200 too.
             is_git = !http::find_header(head.headers, "content-type").value_or("").starts_with("text/html");
             return Result<>();
           },
       .timeout = std::chrono::seconds(10)});
  if (is_git) return true;
  const int status = TRY(reply).status;
  if (status != 429 && status < 500) return false;
  return fail(Code::upstream_failed, msg("call.status", "It answered with the status {}.", status));
}

}  // namespace

std::string without_passwords(std::string text) {
  static const RE2 login(R"((://)[^/\s]*@)");
  RE2::GlobalReplace(&text, login, R"(\1)");
  return text;
}

std::string web_address(const std::string& address) {
  if (address.starts_with("http://") || address.starts_with("https://")) return without_passwords(address);
  static const RE2 ssh(R"((?:git\+)?ssh://(?:[^/]*@)?(\[[^\]/]*\]|[^:/]+)(?::\d*)?/(.+))");
  static const RE2 scp(R"((?:[^/:]*@)?(\[[^\]/]*\]|[^:/]+):/?([^/:].*))");
  std::string host, path;
  const bool is_ssh = RE2::FullMatch(address, ssh, &host, &path) || RE2::FullMatch(address, scp, &host, &path);
  return is_ssh ? fmt("https://{}/{}", host, path) : "";
}

Result<bool> is_public(const std::string& address, const ForgeOptions& forge, const std::stop_token& stop) {
  if (address.starts_with("git://")) return true;
  const std::string url = web_address(address);
  if (url.empty()) return false;
  if (url == without_passwords(address)) {
    return allows_anonymous_clone(url, stop).transform_error([](Error error) {
      error.message =
          msg("sync.publicity_unknown", "Could not tell whether anyone can read the remote. {}", error.message);
      error.hint = msg("sync.retry_or_allow", "Try again, or skip the check with `memoor sync --allow-public`.");
      return error;
    });
  }
  // A host that is reached over SSH may have no web server, so a failure is no error.
  const bool is_open = allows_anonymous_clone(url, stop).value_or(false) ||
                       (!forge.url.empty() &&
                        allows_anonymous_clone(fmt("{}/{}.git", forge.url, forge.repository), stop).value_or(false));
  if (stop.stop_requested()) return fail(Code::unavailable, msg("common.stopping", "Memoor is stopping."));
  return is_open;
}

Remote::Remote(git::Repository& repository, Path folder, std::string name, std::string branch, std::stop_token stop)
    : repository_(repository),
      folder_(std::move(folder)),
      configured_(std::move(name)),
      name_(without_login(configured_)),
      branch_(std::move(branch)),
      tracking_(std::string(kTrackingPrefix) + short_branch_name(branch_)),
      stop_(std::move(stop)) {}

Result<std::string> Remote::run(std::string_view action, std::vector<std::string> arguments, std::chrono::seconds limit,
                                const std::string& address) const {
  // Gives up on a connection that has stalled, long before the limit.
  arguments.insert(arguments.begin(), {"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"});
  git::Invocation invocation{.arguments = std::move(arguments), .limit = limit, .stop = stop_};
  pass_login(address, invocation);
  auto result = TRY(git::try_program(folder_, invocation));
  if (result.status == 0) return std::move(result.output);
  return fail(Code::upstream_failed,
              msg("sync.remote_failed", "Git could not {} the remote: {}", action, cause_in(result.errors)),
              advice_on(result.errors));
}

Result<git::ProgramResult> Remote::run_with_lfs(std::vector<std::string> arguments, const std::string& address) const {
  git::Invocation invocation{.arguments = {"-c", fmt("remote.{}.url={}", kLfsRemote, lfs_address(address, folder_)),
                                           "-c", fmt("branch.{}.remote={}", short_branch_name(branch_), kLfsRemote)},
                             .limit = kTransferTimeout,
                             .stop = stop_};
  invocation.arguments.append_range(arguments);
  pass_login(address, invocation);
  return git::try_program(folder_, invocation);
}

Result<std::string> Remote::smudge(const std::string& path, const git::Id& blob) const {
  auto result = TRY(run_with_lfs(git::smudge_arguments(path, blob), TRY(fetch_address())));
  if (result.status == 0) return std::move(result.output);
  return fail(
      Code::upstream_failed,
      msg("sync.filter_failed", "All else is synced, but {} still lacks its content, since its Git filter failed: {}",
          quote(path), cause_in(result.errors)),
      msg("sync.check_filter",
          "Check that the filter's program, such as git-lfs, is on the server's PATH, and that the remote has "
          "the file. Each sync tries again."));
}

/// The hook with which Git LFS does this may not be installed.
Result<> Remote::upload_lfs_objects(const git::Id& commit, const std::string& destination) const {
  const std::vector<std::string> objects = TRY(git::added_lfs_objects(repository_, tip(), commit));
  constexpr size_t kObjectsAtOnce = 500;
  for (size_t at = 0; at < objects.size(); at += kObjectsAtOnce) {
    std::vector<std::string> arguments = {"lfs", "push", "--object-id", std::string(kLfsRemote)};
    arguments.append_range(objects | std::views::drop(at) | std::views::take(kObjectsAtOnce));
    const auto result = TRY(run_with_lfs(std::move(arguments), destination));
    if (result.status == 0) continue;
    return fail(
        Code::upstream_failed,
        msg("sync.lfs_not_sent", "Nothing was pushed, since Git LFS could not upload its files: {}",
            cause_in(result.errors)),
        msg("sync.check_lfs", "Check that git-lfs is on the server's PATH, and that the remote takes LFS files."));
  }
  return {};
}

Result<std::string> Remote::fetch_address() const {
  if (configured_ != name_) return configured_;
  return std::string(trim(TRY(run("find", {"ls-remote", "--get-url", "--", name_}, kQueryTimeout))));
}

Result<std::string> Remote::address() const {
  const auto url = run("find", {"remote", "get-url", "--push", "--", name_}, kQueryTimeout);
  if (!url) return fetch_address();
  return std::string(trim(*url));
}

Result<> Remote::refresh() {
  const std::string source = TRY(fetch_address());
  const std::string listing = TRY(run("read", {"ls-remote", "--heads", "--", name_}, kQueryTimeout, source));
  // Only a sync moves this reference, so a lock on it was left by a sync that was killed.
  TRY(git::remove_own_file(repository_.common_folder() / (tracking_ + ".lock")));
  heads_.clear();
  for (const std::string_view line : split(listing, '\n')) {
    if (const auto words = split(line, '\t'); words.size() == 2) heads_.emplace(words[1], words[0]);
  }
  if (heads_.contains(branch_)) return {};
  // Two devices that each pushed a branch of their own would never get each other's work.
  for (const std::string& other : heads_ | std::views::keys) {
    if (other.starts_with(git::kPendingPrefix)) continue;
    return fail(
        Code::unavailable,
        msg("sync.other_branch", "The vault is on the branch {}, which the remote lacks. It has {}.",
            quote(short_branch_name(branch_)), quote(short_branch_name(other))),
        msg("sync.switch_branch",
            "Switch to that branch, or take its name with `git branch -m`. To sync this one, push it once by hand."));
  }
  return {};
}

git::Id Remote::id_of(const std::string& reference) const {
  return heads_.contains(reference) ? heads_.at(reference) : "";
}

git::Id Remote::tip() const { return id_of(branch_); }

std::map<std::string, git::Id> Remote::proposals() const {
  std::map<std::string, git::Id> found;
  for (const auto& [name, commit] : heads_) {
    if (name.starts_with(git::kPendingPrefix)) found[name.substr(git::kPendingPrefix.size())] = commit;
  }
  return found;
}

Result<git::Id> Remote::tracked() const { return TRY(repository_.references(tracking_))[""]; }

Result<> Remote::track(const git::Id& commit) {
  const git::Id before = TRY(tracked());
  return before == commit ? Result<>() : repository_.move_reference(tracking_, before, commit);
}

Result<git::Id> Remote::fetch() {
  if (tip().empty()) return track({}).transform([] { return git::Id(); });
  if (TRY(tracked()) == tip()) return tip();
  const std::string source = TRY(fetch_address());
  TRY(run("fetch from",
          {"fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--", name_,
           fmt("+{}:{}", branch_, tracking_)},
          kTransferTimeout, source));
  return heads_[branch_] = TRY(tracked());
}

Result<> Remote::forget() { return track({}); }

Result<> Remote::push(const std::map<std::string, git::Id>& references, Push kind) {
  std::vector<std::string> arguments = {"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"};
  std::vector<std::string> moves;
  for (const auto& [name, commit] : references) {
    if (commit == id_of(name)) continue;
    if (kind == Push::replace) arguments.push_back(fmt("--force-with-lease={}:{}", name, id_of(name)));
    moves.push_back(fmt("{}:{}", commit, name));
  }
  if (moves.empty()) return {};
  const std::string destination = TRY(address());
  // The hook of Git LFS is given this name too.
  std::error_code ignored;
  const bool needs_url = name_ == destination && is_directory(repository_.common_folder() / "lfs", ignored);
  arguments.insert(arguments.end(), {"--", needs_url ? lfs_address(destination, folder_) : name_});
  arguments.append_range(moves);
  if (references.contains(branch_)) TRY(upload_lfs_objects(references.at(branch_), destination));
  TRY(run("push to", std::move(arguments), kTransferTimeout, destination));
  for (const auto& [name, commit] : references) heads_[name] = commit;
  std::erase_if(heads_, [](const auto& head) { return head.second.empty(); });
  return references.contains(branch_) ? track(tip()) : Result<>();
}

Result<git::Repository> fetch_remote_copy(const Path& vault, std::string address, const Path& place,
                                          const std::stop_token& stop) {
  git::Repository ours = TRY(git::Repository::open(vault));
  const std::string branch = TRY(ours.head()).branch;
  if (!address.contains(':')) address = TRY(Remote(ours, vault, address, branch, stop).address());
  if (std::error_code ignored; exists(vault / address, ignored)) address = vault / address;
  git::Repository copy = TRY(git::Repository::open_or_create(place));
  Remote remote(copy, place, address, branch, stop);
  TRY(remote.refresh());
  TRY(remote.fetch());
  return copy;
}

}  // namespace memoor::sync
