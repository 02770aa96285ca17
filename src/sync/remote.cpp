#include "sync/remote.hpp"

#include <ranges>

#include "git/work_tree.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "sync/exposure.hpp"
#include "sync/login.hpp"
#include "vault/record_indexer.hpp"

namespace memoor::sync {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kHeads = "refs/heads/";
constexpr auto kToAnswer = 1min;
constexpr auto kToTransfer = 30min;

/// Git's complaint on one line, less its advice, which is meant for someone who runs it by hand.
std::string cause_in(std::string_view errors) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(errors, '\n')) {
    if (!trim(line).empty() && !line.starts_with("hint:")) lines.push_back(trim(line));
  }
  return std::string(truncate(without_passwords(join(lines, " ")), 500));
}

}  // namespace

std::string short_name(std::string_view branch) {
  return std::string(branch.starts_with(kHeads) ? branch.substr(kHeads.size()) : branch);
}

Remote::Remote(git::Repository& repository, Path folder, std::string name, std::string branch, std::stop_token stop)
    : repository_(repository),
      folder_(std::move(folder)),
      configured_(std::move(name)),
      name_(without_login(configured_)),
      branch_(std::move(branch)),
      tracking_("refs/remotes/memoor/" + short_name(branch_)),
      stop_(std::move(stop)) {}

Result<std::string> Remote::run(std::string_view action, std::vector<std::string> arguments, std::chrono::seconds limit,
                                const std::string& address) const {
  // Gives up on a connection that has stalled, long before the limit.
  arguments.insert(arguments.begin(), {"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"});
  git::Invocation invocation{.arguments = std::move(arguments), .limit = limit, .stop = stop_};
  pass_login(address, invocation);
  auto said = TRY(git::try_program(folder_, invocation));
  if (said.status == 0) return std::move(said.output);
  return fail(Code::upstream_failed, fmt("Git could not {} the remote: {}", action, cause_in(said.errors)),
              "Check `remote` under [sync], and that Git can fetch from it and push to it without asking anything.");
}

Result<std::string> Remote::fetch_address() const {
  if (configured_ != name_) return configured_;
  return std::string(trim(TRY(run("find", {"ls-remote", "--get-url", "--", name_}, kToAnswer))));
}

Result<std::string> Remote::address() const {
  const auto url = run("find", {"remote", "get-url", "--push", "--", name_}, kToAnswer);
  if (!url) return fetch_address();
  return std::string(trim(*url));
}

Result<> Remote::look() {
  const std::string source = TRY(fetch_address());
  const std::string listing = TRY(run("read", {"ls-remote", "--heads", "--", name_}, kToAnswer, source));
  // Only a sync moves this reference, so a lock on it is that of one that was killed.
  TRY(git::remove_own_file(repository_.common_folder() / (tracking_ + ".lock")));
  heads_.clear();
  for (const std::string_view line : split(listing, '\n')) {
    if (const auto words = split(line, '\t'); words.size() == 2) heads_.emplace(words[1], words[0]);
  }
  if (heads_.contains(branch_)) return {};
  // Two devices that each pushed a branch of their own would never meet.
  for (const std::string& other : heads_ | std::views::keys) {
    if (other.starts_with(git::kPendingPrefix)) continue;
    return fail(
        Code::unavailable,
        fmt("The vault is on the branch {}, which the remote lacks. It has {}.", quote(short_name(branch_)),
            quote(short_name(other))),
        "Switch to that branch, or take its name with `git branch -m`. To sync this one, push it once by hand.");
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
          kToTransfer, source));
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
  arguments.insert(arguments.end(), {"--", name_});
  arguments.append_range(moves);
  const std::string destination = TRY(address());
  TRY(run("push to", std::move(arguments), kToTransfer, destination));
  for (const auto& [name, commit] : references) heads_[name] = commit;
  std::erase_if(heads_, [](const auto& head) { return head.second.empty(); });
  return references.contains(branch_) ? track(tip()) : Result<>();
}

}  // namespace memoor::sync
