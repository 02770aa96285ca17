#pragma once

#include <map>

#include "git/repository.hpp"
#include "http/client.hpp"
#include "server/service.hpp"
#include "sync/description.hpp"

namespace memoor::sync {

struct Pull {
  enum class State { open, merged, closed };

  int64_t number = 0;
  State state = State::open;
  /// The proposal whose branch it is for. Empty if it is for any other.
  std::string transaction;
  git::Id head;
  /// The commit that merged it, if the forge tells.
  git::Id merge;
};

/// The pull requests of one repository on GitHub, Gitea or Forgejo. For one thread at a time.
class Forge {
 public:
  explicit Forge(ForgeOptions options) : options_(std::move(options)) {}

  /// Comes first in each sync, since it also finds out what kind of forge this is. `stop` holds until the next call.
  Result<std::map<int64_t, Pull>> list_open(const std::stop_token& stop);
  /// One that no longer exists is closed, and has no transaction.
  Result<Pull> get(int64_t number);
  /// Nothing if the forge finds that there is one already, or nothing to merge.
  Result<std::optional<Pull>> open(const std::string& transaction, const std::string& base, const Description& text);
  /// False if the forge will not.
  Result<bool> merge(const Pull& pull);
  /// An empty title or body stays as it is.
  Result<> edit(int64_t number, Pull::State state, const Description& text);

 private:
  enum class Kind { github, gitea };
  struct Api {
    Kind kind;
    std::string base;
  };

  Result<> find_api();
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
