#include "cli/ownership.hpp"

#include <thread>

#include "cli/terminal.hpp"
#include "restore/swap.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

/// Covers a background owner of another home that has the same vault and is about to leave.
constexpr auto kVaultPatience = 3s;

}  // namespace

std::string describe_replaced_data(const Path& place) {
  return fmt("What it replaced is in {}. A purge will not reach that, so delete it when you are done with it.",
             sanitize_line(place.string()));
}

Result<> Ownership::finish_restore(const Home& home) {
  if (restore::has_unfinished_swap(home)) TRY(begin(home));
  return {};
}

Result<Ownership> Ownership::begin(const Home& home) {
  Ownership ownership(TRY(RunFolder::open(home)));
  ownership.startup_lock_ = TRY(ownership.run_folder_.lock_startup());
  if (restore::has_unfinished_swap(home)) {
    const std::vector<Path> kept = TRY(restore::finish_swap(home));
    eprint(kept.empty() ? "Cleared up after an interrupted restore." : "Finished an interrupted restore.");
    for (const Path& place : kept) eprint(describe_replaced_data(place));
  }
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

Result<> Ownership::listen(ServerOptions options, OwnerInfo info) {
  options.listen.socket = run_folder_.socket(info.vault);
  server_ = TRY(Server::start(*service_, options));
  info.process = process_id();
  info.url = server_->url();
  TRY(run_folder_.publish_owner(info));
  startup_lock_ = Descriptor();
  return {};
}

}  // namespace memoor::cli
