// The routes that sign a browser in and out.

#include "api/gate.hpp"
#include "api/schema.hpp"
#include "api/throttle.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

/// The longest that browsers keep a cookie. The server decides when a sign-in ends.
constexpr std::chrono::seconds kCookieAge = std::chrono::days(400);
constexpr size_t kMaxDeviceName = 200;

/// An empty secret removes the cookie. A browser sends a cookie to every port of a host, so `Path` is what keeps this
/// one from an OAuth app's callback on loopback.
void set_cookie(const access::SignIns& sign_ins, const JsonCall& call, std::string_view secret) {
  const bool is_secure = call.exchange.request().header("origin").value_or("").starts_with("https:");
  call.exchange.add_header(
      "Set-Cookie", fmt("{}{}; Path=/v1; Max-Age={}; HttpOnly; SameSite=Strict{}", api::cookie_prefix(sign_ins), secret,
                        secret.empty() ? 0 : kCookieAge.count(), is_secure ? "; Secure" : ""));
}

/// Empty for a caller with no sign-in.
std::string current_sign_in_id(access::SignIns& sign_ins, const JsonCall& call) {
  const auto current = api::sign_in_of(sign_ins, call.exchange.request());
  return current ? current->id : "";
}

Json sign_in_json(const access::SignIn& sign_in, std::string_view current_id) {
  return {{"id", sign_in.id},
          {"name", sign_in.name},
          {"created_at", format_instant(sign_in.created_at)},
          {"last_used_at", format_instant(sign_in.last_used_at)},
          {"current", sign_in.id == current_id}};
}

access::SignInRequest read_sign_in_request(Fields& fields) {
  access::SignInRequest request{api::read_text(fields, "code"), api::read_text(fields, "name")};
  if (request.name.empty()) request.name = "Browser";
  if (request.code.empty())
    fields.reject("code", msg("expected.sign_in_code", "the last part of a sign-in link"), access::kLoginHint);
  if (request.name.size() > kMaxDeviceName) fields.reject("name", msg("expected.short_name", "at most 200 bytes long"));
  return request;
}

Answer add_sign_in_link(access::SignIns& sign_ins, const api::Site& site, const JsonCall& call) {
  const auto link = TRY(sign_ins.add_link(call.caller));
  if (site.url().empty()) {
    return fail(Code::unavailable, msg("sign_in.no_server", "No server is running, so there is no page to sign in to."),
                msg("sign_in.start_server", "Start one with `memoor serve`, which prints a link."));
  }
  return http::json_response({{"url", site.sign_in_url(link.code)}, {"expires_at", format_instant(link.expires_at)}},
                             201);
}

Answer add_sign_in(access::SignIns& sign_ins, const JsonCall& call) {
  const auto made = TRY(sign_ins.sign_in(TRY(api::parse_request(call.fields, read_sign_in_request))));
  // The new cookie replaces the old one, so the browser could no longer end its old sign-in.
  if (const std::string old = current_sign_in_id(sign_ins, call); !old.empty()) {
    (void)sign_ins.revoke(access::local_owner(), old);
  }
  set_cookie(sign_ins, call, made.secret);
  call.exchange.add_header("Cache-Control", "no-store");
  return http::json_response(sign_in_json(made.sign_in, made.sign_in.id), 201);
}

Answer list_sign_ins(access::SignIns& sign_ins, const JsonCall& call) {
  const std::string current = current_sign_in_id(sign_ins, call);
  Json all = Json::array();
  for (const auto& sign_in : TRY(sign_ins.list(call.caller))) all.push_back(sign_in_json(sign_in, current));
  return http::json_response({{"sign_ins", std::move(all)}});
}

Answer revoke_sign_in(access::SignIns& sign_ins, const JsonCall& call) {
  const std::string current = current_sign_in_id(sign_ins, call);
  const auto revoked = TRY(sign_ins.revoke(call.caller, call.id == "current" ? current : call.id));
  if (revoked.id == current) set_cookie(sign_ins, call, "");
  return http::json_response(sign_in_json(revoked, current));
}

}  // namespace

void add_sign_in_routes(RouteList& list, access::SignIns& sign_ins, const api::Site& site) {
  list.add("POST", "/v1/sign-in-links",
           {.name = "add_sign_in_link",
            .summary = "Make a link that signs one browser in as the owner",
            .role = Role::owner,
            .reply = "SignInLink",
            .statuses = {201}},
           [&](const JsonCall& call) { return add_sign_in_link(sign_ins, site, call); });
  api::Route& open = list.add("POST", "/v1/sign-ins",
                              {.name = "sign_in",
                               .summary = "Trade a link's code for a cookie",
                               .body = "NewSignIn",
                               .reply = "SignIn",
                               .statuses = {201}},
                              [&](const JsonCall& call) { return add_sign_in(sign_ins, call); });
  open.credential = api::Credential::none;
  open.body_limit = 4'096;
  open = api::throttled(api::Counted::refusals, open);
  list.add("GET", "/v1/sign-ins",
           {.name = "list_sign_ins",
            .summary = "List the browsers that are signed in",
            .role = Role::owner,
            .reply = "SignIns"},
           [&](const JsonCall& call) { return list_sign_ins(sign_ins, call); });
  list.add("DELETE", "/v1/sign-ins/{id}",
           {.name = "revoke_sign_in",
            .summary = "Sign a browser out; the id `current` means the one that asks",
            .role = Role::owner,
            .reply = "SignIn"},
           [&](const JsonCall& call) { return revoke_sign_in(sign_ins, call); });
}

void add_sign_in_schemas(Json& all) {
  using namespace api::schema;
  all["SignInLink"] = reply({{"url", text(), "It works once, and ends in its code."}, {"expires_at", text()}});
  all["NewSignIn"] = request({{"code", text()}, {"name", text(), "How the owner knows this device."}}, {"code"});
  all["SignIn"] = reply({{"id", text()},
                         {"name", text()},
                         {"created_at", text()},
                         {"last_used_at", text()},
                         {"current", flag(), "Whether it is the browser that asks."}});
  all["SignIn"]["description"] = "Its cookie stands for the owner in requests with the header `X-Memoor-Page: 1`.";
  all["SignIns"] = reply({{"sign_ins", list(named("SignIn"))}});
}

}  // namespace memoor::rest
