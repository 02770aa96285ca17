#include "api/metrics.hpp"

#include <ranges>

#include "support/text.hpp"
#include "support/version.hpp"

namespace memoor::api {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt("# HELP memoor_{0} {2}\n# TYPE memoor_{0} {1}\n", name, type, help);
}

std::string gauge(std::string_view name, std::string_view help, size_t value, std::string_view labels = "") {
  return heading(name, "gauge", help) + fmt("memoor_{}{} {}\n", name, labels, value);
}

std::string gauges(const VaultStatus& status) {
  std::string text = gauge("info", "The program's version.", 1, fmt(R"({{version="{}"}})", version()));
  text += gauge("records", "Records that are not retired.", status.records);
  text += gauge("pending_transactions", "Transactions that await approval.", status.pending_transactions);
  text += gauge("problems", "Faults found in the vault's files.", status.problems.size());
  text += gauge("writes_paused", "1 while writes are paused.", status.writes_paused ? 1 : 0);
  text += gauge("index_pending", "Records that are not yet fully searchable.", status.index.pending);
  text += heading("index_state", "gauge", "1 for the state that the index is in.");
  for (const std::string_view state : search::kIndexStateNames) {
    text += fmt("memoor_index_state{{state=\"{}\"}} {:d}\n", state, state == name_of(status.index.state));
  }
  return text;
}

std::string labels_of(const Route& route) { return fmt(R"(method="{}",route="{}")", route.method, plain_path(route)); }

}  // namespace

void Metrics::declare(const Routes& routes) {
  const Lock lock(mutex_);
  for (const Route& route : routes) stats_.try_emplace(labels_of(route));
}

void Metrics::count(const Route* route, int status, std::chrono::duration<double> time) {
  const std::string labels = route == nullptr ? R"(method="",route="")" : labels_of(*route);
  const Lock lock(mutex_);
  RouteStats& stats = stats_[labels];
  ++stats.statuses[status];
  ++stats.count;
  stats.seconds += time.count();
  for (auto [bound, bucket] : std::views::zip(kBucketSeconds, stats.buckets)) bucket += time.count() <= bound ? 1 : 0;
}

std::string Metrics::report(const VaultStatus& status) const {
  std::string requests = heading("http_requests_total", "counter", "Requests answered.");
  std::string times = heading("http_request_duration_seconds", "histogram", "Time from a request's head to its reply.");
  const Lock lock(mutex_);
  for (const auto& [labels, stats] : stats_) {
    for (const auto& [code, count] : stats.statuses) {
      requests += fmt("memoor_http_requests_total{{{},status=\"{}\"}} {}\n", labels, code, count);
    }
    const auto add = [&](std::string_view part, const std::string& more_labels, auto value) {
      times += fmt("memoor_http_request_duration_seconds_{}{{{}{}}} {}\n", part, labels, more_labels, value);
    };
    for (const auto [bound, bucket] : std::views::zip(kBucketSeconds, stats.buckets)) {
      add("bucket", fmt(R"(,le="{}")", bound), bucket);
    }
    add("bucket", R"(,le="+Inf")", stats.count);
    add("sum", "", stats.seconds);
    add("count", "", stats.count);
  }
  return gauges(status) + requests + times;
}

}  // namespace memoor::api
