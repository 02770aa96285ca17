#pragma once

// Becoming the one process that owns a home's vault.

#include "cli/run_folder.hpp"
#include "cli/settings.hpp"
#include "platform/this_process.hpp"
#include "server/server.hpp"
#include "server/service.hpp"

namespace memoor::cli {

/// Tells the user where a restore has kept what it replaced.
std::string describe_replaced_data(const Path& place);

/// The steps to owning a vault, to be taken in the order here.
class Ownership {
 public:
  /// Takes the startup lock, and finds the present owner.
  static Result<Ownership> begin(const Home& home);
  /// Finishes a restore that was interrupted, or waits for one that is replacing the home's files.
  static Result<> finish_restore(const Home& home);
  const std::optional<OwnerInfo>& predecessor() const { return predecessor_; }

  /// Replaces a background owner. A server is never replaced: that is `already_exists`.
  Result<> take_over();

  Result<> open(const ServiceOptions& options);
  Service& service() const { return *service_; }

  /// Serves on the private socket and on the port, if there is one, and tells other processes so. Both a server and a
  /// background owner come through here.
  Result<> listen(ServerOptions options, OwnerInfo info);
  const Server& server() const { return *server_; }

 private:
  explicit Ownership(RunFolder run_folder) : run_folder_(std::move(run_folder)) {}

  // These end in the reverse of their order, so the lock outlasts the server and the service.
  RunFolder run_folder_;
  std::optional<OwnerInfo> predecessor_;
  Descriptor startup_lock_;
  Descriptor lock_;
  std::unique_ptr<Service> service_;
  std::unique_ptr<Server> server_;
};

}  // namespace memoor::cli
