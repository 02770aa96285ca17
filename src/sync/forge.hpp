#pragma once

#include <map>

#include "git/repository.hpp"
#include "http/client.hpp"
#include "sync/sync_options.hpp"

namespace memoor::sync {

struct PullRequestText {
  std::string title, body;
};

struct PullRequest {
  enum class State { open, merged, closed };

  int64_t number = 0;
  State state = State::open;
  /// The id of the proposal. Empty if the branch is not a proposal's.
  std::string transaction;
  git::Id head;
  /// The commit that merged it, if the forge names one.
  git::Id merge;
};

/// The pull requests of one repository on GitHub, Gitea or Forgejo. For one thread at a time.
class Forge {
 public:
  explicit Forge(ForgeOptions options) : options_(std::move(options)) {}

  /// Call this first in each sync, since it detects the kind of forge. `stop` also applies to the calls that follow.
  Result<std::map<int64_t, PullRequest>> list_open(const std::stop_token& stop);
  /// A pull request that no longer exists is given as closed, with no transaction.
  Result<PullRequest> get(int64_t number);
  /// Gives the open pull request of that branch, if there is one already. The error is `invalid_request` if the forge
  /// works, and refuses only this one.
  Result<PullRequest> open(const std::string& transaction, const std::string& base, const PullRequestText& text);
  /// The error is `revision_conflict` if the pull request is not mergeable, and `invalid_request` for any other refusal
  /// of only this merge.
  Result<> merge(const PullRequest& pull);
  /// An empty title or body stays as it is.
  Result<> edit(int64_t number, PullRequest::State state, const PullRequestText& text);

 private:
  enum class Kind { github, gitea };
  struct Api {
    Kind kind;
    std::string base;
  };

  Result<> find_api();
  /// The reply's status, with the cause in the forge's own words.
  Message describe(const http::Reply& reply) const;
  /// Fails on any status that means neither success nor one of `expected`.
  Result<http::Reply> send(const char* method, const std::string& path, const Json& body,
                           std::initializer_list<int> expected = {});

  ForgeOptions options_;
  std::optional<Api> api_;
  http::Client client_;
  std::stop_token stop_;
  /// Set when the forge has asked for a pause.
  Instant not_before_;
};

}  // namespace memoor::sync
