#include "api/site.hpp"

#include "http/address.hpp"
#include "support/format.hpp"

namespace memoor::api {

Site::Site(const ListenOptions& options)
    : public_url_(options.public_url.substr(0, options.public_url.find_last_not_of('/') + 1)),
      host_(options.host),
      port_(options.port.value_or(0)) {
  if (host_ == "0.0.0.0") host_ = "127.0.0.1";
  if (http::unbracket(host_) == "::") host_ = "::1";
}

std::string Site::url() const {
  if (port_ == 0) return "";
  return public_url_.empty() ? "http://" + http::authority(host_, port_) : public_url_;
}

// A browser sends what follows `#` to no server, so no proxy logs the code and no link preview uses it up.
std::string Site::sign_in_url(std::string_view code) const { return fmt("{}/#/sign-in/{}", url(), code); }

}  // namespace memoor::api
