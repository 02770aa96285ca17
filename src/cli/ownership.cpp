#include "cli/ownership.hpp"

#include <thread>

#include "importers/routes.hpp"
#include "mcp/endpoint.hpp"
#include "web/routes.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

/// Covers a background owner of another home that has the same vault and is about to leave.
constexpr auto kVaultPatience = 3s;

}  // namespace

Result<Ownership> Ownership::begin(const Path& home) {
  Ownership ownership(TRY(RunFolder::open(home)));
  ownership.turn_ = TRY(ownership.run_folder_.lock_startup());
  http::Client client;
  ownership.predecessor_ = ownership.run_folder_.find_owner(client);
  return ownership;
}

Result<> Ownership::take_over() {
  if (predecessor_ && predecessor_->is_server()) {
    return already_served_error(
        *predecessor_, "Other commands use that server by themselves. For a second vault, give another --home.");
  }
  lock_ = TRY(run_folder_.take_over(predecessor_));
  return {};
}

Result<> Ownership::open(const ServiceOptions& options) {
  for (const auto deadline = std::chrono::steady_clock::now() + kVaultPatience;; std::this_thread::sleep_for(50ms)) {
    auto opened = Service::open(options);
    if (opened || opened.error().code != Code::already_exists || std::chrono::steady_clock::now() > deadline) {
      service_ = TRY(std::move(opened));
      return {};
    }
  }
}

Result<> Ownership::listen(api::ServerOptions options, OwnerInfo note) {
  options.socket = run_folder_.socket(note.vault);
  options.routes.append_range(web::routes());
  options.routes.append_range(importers::routes(*service_));
  options.routes.push_back(mcp::route(*service_));
  server_ = TRY(api::Server::start(*service_, options));
  note.process = process_id();
  note.url = server_->url();
  TRY(run_folder_.publish_owner(note));
  turn_ = Descriptor();
  return {};
}

}  // namespace memoor::cli
