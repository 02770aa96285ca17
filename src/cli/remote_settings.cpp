// The settings of sign-ins, OAuth and the webhook.

#include "cli/setting.hpp"

namespace memoor::cli {
namespace {

using access::Lifetimes;

template <auto lifetime>
void set_lifetime(const Value& value, Settings& settings) {
  settings.service.lifetimes.*lifetime = value.duration();
}

}  // namespace

std::vector<Setting> remote_settings() {
  return {
      {"notify", "url", [](const Value& v, Settings& s) { s.service.notify.url = v.address(); }},
      {"notify", "token", [](const Value& v, Settings& s) { s.service.notify.token = v.text(); }},
      {"notify", "interval", [](const Value& v, Settings& s) { s.service.notify.interval = v.duration(); }},
      {"lifetimes", "link", set_lifetime<&Lifetimes::link>},
      {"lifetimes", "sign_in", set_lifetime<&Lifetimes::sign_in>},
      {"lifetimes", "consent", set_lifetime<&Lifetimes::consent>},
      {"lifetimes", "access_token", set_lifetime<&Lifetimes::access_token>},
      {"lifetimes", "refresh_token", set_lifetime<&Lifetimes::refresh_token>},
      {"lifetimes", "refresh_grace", set_lifetime<&Lifetimes::refresh_grace>},
  };
}

}  // namespace memoor::cli
