#pragma once

// The folder `state/run/`, through which the processes of one home find the owner: the process that has the vault open.
//
//   turn.lock    held while a process becomes the owner, so that only one tries at a time
//   owner.lock   held by the owner until it has closed the vault
//   owner.json   describes the owner; trusted only while the owner's socket answers
//   *.sock       named after the vault, so that a request cannot reach another vault

#include <optional>

#include "http/client.hpp"
#include "platform/socket_path.hpp"
#include "platform/this_process.hpp"
#include "support/home.hpp"

namespace memoor::cli {

struct OwnerInfo {
  int64_t process = 0;
  Path vault;
  /// Where `memoor serve` listens. Empty for an owner that a command started in the background.
  std::string url;
  /// `Settings::fingerprint`.
  std::string settings;
  /// Whether it runs without its model, so as not to download it.
  bool skips_model = false;

  bool is_server() const { return !url.empty(); }
  /// Whether this owner can be used in place of the `wanted` one.
  bool can_act_as(const OwnerInfo& wanted) const {
    return vault == wanted.vault && settings == wanted.settings && (!skips_model || wanted.skips_model);
  }
};

/// `already_exists`, saying that this server has the home.
std::unexpected<Error> already_served_error(const OwnerInfo& server, std::string hint);

class RunFolder {
 public:
  static Result<RunFolder> open(const Home& home);

  /// Valid only in this process, and while this object lives.
  Path socket(const Path& vault) const;
  Path log_file() const { return folder_ / "owner.log"; }

  /// The owner, if one answers. The connection stays open in `client`, so that an idle owner does not exit.
  std::optional<OwnerInfo> find_owner(http::Client& client) const;

  /// Waits for `turn.lock`.
  Result<Descriptor> lock_startup() const;

  /// Asks a background owner, if there is one, to exit, and waits for `owner.lock`. The caller holds `turn.lock`.
  Result<Descriptor> take_over(const std::optional<OwnerInfo>& owner) const;

  /// Writes `owner.json`.
  Result<> publish_owner(const OwnerInfo& owner) const;

 private:
  RunFolder(Path folder, SocketPath socket) : folder_(std::move(folder)), any_socket_(std::move(socket)) {}

  Path folder_;
  /// Keeps one short path to the folder, so that a client can reuse its connection even if the home's path is long.
  SocketPath any_socket_;
};

/// The origin of requests on the private socket.
inline constexpr std::string_view kLocalOrigin = "http://localhost";

// Starting a background process that owns the vault.

/// The unlisted command that runs a background owner, and its flag for `OwnerInfo::skips_model`.
inline constexpr std::string_view kOwnCommand = "own-vault";
inline constexpr std::string_view kSkipModelFlag = "--skip-model";

/// Runs this program again as the `wanted` owner, which must call `daemonize` first. Returns when the new process is
/// listening, has found a suitable owner already running, or has failed.
Result<> start_in_background(const std::string& program, const Path& home, const OwnerInfo& wanted, const Path& log);

/// In the new process, ends the wait of `start_in_background` with this outcome. Only the first call counts.
void report_startup(const Result<>& outcome);

}  // namespace memoor::cli
