#include "memory/review/notifier.hpp"

#include "http/client.hpp"
#include "support/format.hpp"
#include "support/log.hpp"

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
  if (reply.status >= 300) return fail(Code::upstream_failed, fmt("It answered with the status {}.", reply.status));
  return {};
}

}  // namespace

Notifier::Notifier(NotifyOptions options, VaultReader& reader) : options_(std::move(options)), reader_(reader) {
  if (!options_.url.empty()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Notifier::wake() {
  const std::scoped_lock lock(mutex_);
  due_ = true;
  woken_.notify_one();
}

// What is due when the program stops is still sent: a process that one command started lives for a second.
void Notifier::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (int failures = 0; woken_.wait(lock, stop, [&] { return due_; });) {
    due_ = false;
    lock.unlock();
    const auto told = tell();
    if (!told) log(LogLevel::warning, "The webhook was not notified. " + told.error().message);
    lock.lock();
    failures = told ? 0 : (failures + 1) % kDeliveryTries;
    const auto next = std::chrono::system_clock::now() + std::min(options_.interval, std::chrono::seconds(86'400));
    woken_.wait_until(lock, stop, next, [] { return false; });
    if (!told && stop.stop_requested()) return;
    due_ = due_ || failures > 0;
  }
}

Result<> Notifier::tell() {
  std::set<std::string> waiting;
  {
    const auto view = TRY(reader_.snapshot());
    for (auto& entry : TRY(view->history().transactions(vault::TransactionState::pending, "", "", INT32_MAX))) {
      waiting.insert(std::move(entry.id));
    }
  }
  // A retry is no news, and nor is a proposal that the owner has decided by now.
  if (!std::ranges::includes(told_, waiting)) TRY(post(options_, waiting.size()));
  told_ = std::move(waiting);
  return {};
}

}  // namespace memoor
