#pragma once

#include "cli/run_folder.hpp"
#include "cli/settings.hpp"
#include "http/message.hpp"
#include "memory/project/checkout.hpp"

namespace memoor::cli {

/// Makes REST calls to the server at `--url`, or else to the local process that owns the vault. That process is started
/// if need be, and found again if another replaces it. Calls use the token in MEMOOR_TOKEN. With no token, a call on
/// the private socket has the `owner` role. For one thread at a time.
class Connection {
 public:
  Connection(const Arguments& arguments, const Settings& settings);

  /// Uses this token in place of MEMOOR_TOKEN.
  void act_as(std::string token);
  /// With no token, acts as the local `write` client and never as the owner.
  void act_as_local_client() { headers_.emplace_back("X-Memoor-Local", "client"); }
  /// Has later calls name the checkout that holds this folder, if any, so that its project is their default scope.
  void work_in(const Path& folder) { checkout_ = find_checkout(folder); }
  /// Lets a background process that this starts download a missing model. Otherwise that process runs without one.
  void allow_download() { may_download_ = true; }

  /// `call.url` is a route. Any status is a reply. It may be sent again, so a write needs an `Idempotency-Key`.
  Result<http::Reply> send(http::Call call);

  /// These give the body of a success, and the server's own error otherwise.
  Result<Json> json_of(http::Call call);
  Result<Json> get(std::string_view route, const Json& query = Json::object());
  Result<Json> post(std::string_view route, const Json& body = Json::object()) { return call("POST", route, body); }
  Result<Json> call(std::string_view method, std::string_view route, const Json& body, http::Headers headers = {});
  /// For a change to records. It adds an `Idempotency-Key`, so that a retry is safe.
  Result<Json> write(std::string_view method, std::string_view route, const Json& body);

  bool is_remote() const { return remote_.has_value(); }
  /// Whether a server, remote or local, takes the calls. Starts nothing.
  bool is_served();
  /// The local owner that took the last call.
  const std::optional<OwnerInfo>& owner() const { return owner_; }

 private:
  Result<std::optional<OwnerInfo>> find_owner();
  Result<OwnerInfo> find_or_start_owner();

  const Arguments& arguments_;
  const Settings& settings_;
  std::optional<std::string> remote_;
  std::optional<std::string> token_;
  http::Headers headers_;
  std::optional<Checkout> checkout_;
  bool may_download_ = false;
  http::Client client_;
  std::optional<RunFolder> run_folder_;
  std::optional<OwnerInfo> owner_;
};

using http::percent_encode;

std::string with_query(std::string_view route, const Json& query);

/// The error in `{"error": {...}}`.
Error error_in(const Json& reply);

}  // namespace memoor::cli
