#include "memory/review/notifier.hpp"

#include "http/client.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr int kDeliveryTries = 3;

/// Also the longest that a silent webhook can hold up the program's end.
constexpr std::chrono::seconds kTimeout{5};

/// In the form that ntfy takes.
Result<> post(const NotifyOptions& options, size_t waiting) {
  http::Call call{
      .method = "POST",
      .url = options.url,
      .headers = {{"Content-Type", "text/plain; charset=utf-8"}, {"Title", "Memoor"}},
      .body = waiting == 1 ? "1 proposal waits for your review." : fmt("{} proposals wait for your review.", waiting),
      .timeout = kTimeout,
      .limit = size_t{64} * 1024};
  if (!options.link.empty()) call.headers.emplace_back("Click", options.link);
  if (!options.token.empty()) call.headers.emplace_back("Authorization", "Bearer " + options.token);
  const http::Reply reply = TRY(http::Client().send(call));
  if (reply.status >= 300)
    return fail(Code::upstream_failed, msg("call.status", "It answered with the status {}.", reply.status));
  return {};
}

}  // namespace

Notifier::Notifier(NotifyOptions options, VaultReader& reader) : options_(std::move(options)), reader_(reader) {
  if (!options_.url.empty()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Notifier::wake() {
  const Lock lock(mutex_);
  due_ = true;
  woken_.notify_one();
}

// A notification that is due at shutdown is still sent, because a server that one command started exits in a second.
void Notifier::work(const std::stop_token& stop) {
  Lock lock(mutex_);
  for (int failures = 0; woken_.wait(lock, stop, [&]() REQUIRES(mutex_) { return due_; });) {
    due_ = false;
    lock.unlock();
    const auto sent = notify();
    if (!sent) log(LogLevel::warning, "The webhook was not notified. " + sent.error().message);
    lock.lock();
    failures = sent ? 0 : (failures + 1) % kDeliveryTries;
    const auto next = std::chrono::system_clock::now() + std::min(options_.interval, std::chrono::seconds(86'400));
    woken_.wait_until(lock, stop, next, [] { return false; });
    if (!sent && stop.stop_requested()) return;
    due_ = due_ || failures > 0;
  }
}

Result<> Notifier::notify() {
  std::set<std::string> waiting;
  {
    const auto view = TRY(reader_.snapshot());
    for (auto& proposal : TRY(view->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX))) {
      waiting.insert(std::move(proposal.id));
    }
  }
  // Only a new pending proposal causes a notification. A retry or a decided proposal does not.
  if (!std::ranges::includes(notified_, waiting)) TRY(post(options_, waiting.size()));
  notified_ = std::move(waiting);
  return {};
}

}  // namespace memoor
