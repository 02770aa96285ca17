#include "memory/sign_ins.hpp"

#include "memory/as_owner.hpp"
#include "memory/requests.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr std::string_view kManageSignIns = "manage sign-ins";
constexpr const char* kLoginHint = "`memoor login` prints a new link, and a page that is signed in shows one.";
constexpr size_t kMaxDeviceName = 200;

}  // namespace

SignIns Service::sign_ins() const { return SignIns(*core_); }

Result<access::SignInLink> SignIns::add_link(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, kManageSignIns));
  return core_.sign_ins->add_link(caller);
}

Result<std::vector<access::SignIn>> SignIns::list(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, kManageSignIns));
  return core_.sign_ins->all();
}

Result<access::SignIn> SignIns::revoke(const access::Client& caller, std::string_view id) const {
  return as_owner(core_, caller, "SIGN_OUT", "", kManageSignIns, [&] { return core_.sign_ins->remove(id); });
}

Result<access::NewSignIn> SignIns::sign_in(const Json& request) const {
  Fields fields(or_empty(request));
  const auto code = read_text(fields, "code");
  const std::string name = read_text(fields, "name").value_or("Browser");
  if (!code) fields.reject("code", "the last part of a sign-in link", kLoginHint);
  if (name.size() > kMaxDeviceName) fields.reject("name", "at most 200 bytes long");
  TRY(fields.finish());

  auto made = TRY(core_.sign_ins->redeem(*code, name));
  if (!made) {
    audit_refusal(core_, "SIGN_IN");
    return fail(Code::unauthorized,
                "This sign-in link is unknown, has been used or has expired, or whoever made it is locked out.",
                kLoginHint);
  }
  const access::Attempt attempt{
      .time = now(), .caller = access::local_owner().name, .operation = "SIGN_IN", .result = "applied"};
  core_.audit->add({&attempt, 1});
  return *std::move(made);
}

Result<access::SignIn> SignIns::authenticate(std::string_view secret) const {
  auto found = TRY(core_.sign_ins->holder(secret));
  if (!found) return fail(Code::unauthorized, "This browser is not signed in.", kLoginHint);
  return *std::move(found);
}

const std::string& SignIns::mark() const { return core_.sign_ins->mark(); }

}  // namespace memoor
