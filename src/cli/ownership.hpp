#pragma once

// Becoming the one process that owns a home's vault.

#include "cli/run_folder.hpp"
#include "cli/settings.hpp"
#include "platform/this_process.hpp"

namespace memoor::cli {

/// The steps to owning a vault, to be taken in the order here.
class Ownership {
 public:
  /// Waits for the turn, and looks who the owner is now.
  static Result<Ownership> begin(const Path& home);
  const std::optional<OwnerInfo>& predecessor() const { return predecessor_; }

  /// Replaces a background owner. A server is never replaced: that is `already_exists`.
  Result<> take_over();

  Result<> open(const ServiceOptions& options);
  Service& service() const { return *service_; }

  /// Serves on the private socket and on the port, if there is one, and tells other processes so. Both a server and a
  /// background owner come through here.
  Result<> listen(api::ServerOptions options, OwnerInfo note);
  const api::Server& server() const { return *server_; }

 private:
  explicit Ownership(RunFolder run_folder) : run_folder_(std::move(run_folder)) {}

  // These end in the reverse of their order, so the lock outlasts the server and the service.
  RunFolder run_folder_;
  std::optional<OwnerInfo> predecessor_;
  Descriptor turn_;
  Descriptor lock_;
  std::unique_ptr<Service> service_;
  std::unique_ptr<api::Server> server_;
};

}  // namespace memoor::cli
