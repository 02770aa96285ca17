#include "sync/login.hpp"

#include <re2/re2.h>

#include "http/address.hpp"
#include "support/format.hpp"

namespace memoor::sync {
namespace {

/// Scheme, user name, password with its colon, host, and the rest.
const RE2& address_with_login() {
  static const RE2 pattern(R"(^((?i:https?|ftps?)://)([^/:]*)(:[^/]*)?@([^/@]+)(/.*)?$)");
  return pattern;
}

/// `printf` is built into the shell, so no process has the values among its arguments.
constexpr std::string_view kLoginHelper =
    R"(!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$MEMOOR_GIT_USER" "$MEMOOR_GIT_PASSWORD"; }; f)";

}  // namespace

std::string without_login(std::string address) {
  RE2::Replace(&address, address_with_login(), R"(\1\4\5)");
  return address;
}

void pass_login(const std::string& address, git::Invocation& invocation) {
  std::string scheme, user, password, host, rest;
  if (!RE2::FullMatch(address, address_with_login(), &scheme, &user, &password, &host, &rest)) return;
  const auto decoded = [](const std::string& text) { return http::percent_decode(text).value_or(text); };
  invocation.variables["MEMOOR_GIT_ADDRESS"] = address;
  invocation.variables["MEMOOR_GIT_USER"] = decoded(user);
  invocation.variables["MEMOOR_GIT_PASSWORD"] = password.empty() ? "" : decoded(password.substr(1));

  const std::string site = fmt("credential.{}{}", scheme, host);
  std::vector<std::string> options = {
      fmt("--config-env=url.{}{}{}.insteadOf=MEMOOR_GIT_ADDRESS", scheme, host, rest),
      fmt("--config-env={}.username=MEMOOR_GIT_USER", site),
  };
  // With a password, the user's own helpers are neither asked for another nor given this one to store.
  if (!password.empty()) options.insert(options.end(), {"-c", fmt("{}.helper=", site)});
  options.insert(options.end(), {"-c", fmt("{}.helper={}", site, kLoginHelper)});
  invocation.arguments.insert_range(invocation.arguments.begin(), options);
}

}  // namespace memoor::sync
