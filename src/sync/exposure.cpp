#include "sync/exposure.hpp"

#include <re2/re2.h>

#include "http/client.hpp"
#include "support/format.hpp"

namespace memoor::sync {
namespace {

/// Asks what `git clone` asks first.
Result<bool> answers_strangers(std::string_view url, const std::stop_token& stop) {
  while (url.ends_with('/')) url.remove_suffix(1);
  bool is_git = false;
  const auto reply = http::Client().send(
      {.url = fmt("{}/info/refs?service=git-upload-pack", url),
       .follow_redirects = true,
       .stop = stop,
       .receive = [](int, std::string_view) { return Result<>(); },
       .begin =
           [&](const http::Reply& head) {
             // A sign-in page answers with 200 too.
             is_git = !http::find_header(head.headers, "content-type").value_or("").starts_with("text/html");
             return Result<>();
           },
       .timeout = std::chrono::seconds(10)});
  if (is_git) return true;
  const int status = TRY(reply).status;
  if (status != 429 && status < 500) return false;
  return fail(Code::upstream_failed, fmt("It answered with the status {}.", status));
}

}  // namespace

std::string without_passwords(std::string text) {
  static const RE2 login(R"((://)[^/\s]*@)");
  RE2::GlobalReplace(&text, login, R"(\1)");
  return text;
}

std::string web_address(const std::string& address) {
  if (address.starts_with("http://") || address.starts_with("https://")) return without_passwords(address);
  static const RE2 ssh(R"((?:git\+)?ssh://(?:[^/]*@)?(\[[^\]/]*\]|[^:/]+)(?::\d*)?/(.+))");
  static const RE2 scp(R"((?:[^/:]*@)?(\[[^\]/]*\]|[^:/]+):/?([^/:].*))");
  std::string host, path;
  const bool is_ssh = RE2::FullMatch(address, ssh, &host, &path) || RE2::FullMatch(address, scp, &host, &path);
  return is_ssh ? fmt("https://{}/{}", host, path) : "";
}

Result<bool> is_public(const std::string& address, const ForgeOptions& forge, const std::stop_token& stop) {
  if (address.starts_with("git://")) return true;
  const std::string url = web_address(address);
  if (url.empty()) return false;
  if (url == without_passwords(address)) {
    return answers_strangers(url, stop).transform_error([](Error error) {
      error.message.insert(0, "Could not tell whether anyone can read the remote. ");
      error.hint = "Try again, or skip the check with `memoor sync --allow-public`.";
      return error;
    });
  }
  // A host that is reached over SSH need have no web server.
  const bool is_open =
      answers_strangers(url, stop).value_or(false) ||
      (!forge.url.empty() && answers_strangers(fmt("{}/{}.git", forge.url, forge.repository), stop).value_or(false));
  if (stop.stop_requested()) return fail(Code::unavailable, "Memoor is stopping.");
  return is_open;
}

}  // namespace memoor::sync
