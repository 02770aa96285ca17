#include "api/checkout_header.hpp"

#include "api/requests.hpp"
#include "http/message.hpp"
#include "record/field_changes.hpp"
#include "record/secrets.hpp"

namespace memoor::api {

std::string write_checkout(const Checkout& checkout) {
  return fmt("folder={}&remote={}&first_commit={}&package={}&lookup={}", http::percent_encode(checkout.folder),
             http::percent_encode(checkout.remote), checkout.first_commit, http::percent_encode(checkout.package),
             checkout.is_lookup);
}

Result<Checkout> read_checkout(std::string_view value) {
  const auto read = [](Fields& fields) {
    return Checkout{read_text(fields, "folder"), read_text(fields, "remote"), read_text(fields, "first_commit"),
                    read_text(fields, "package"), fields.flag("lookup").value_or(false)};
  };
  Checkout checkout = TRY(parse_request(TRY(http::parse_query(value)), read));
  if (checkout.folder.empty())
    return fail(Code::invalid_request, msg("api.checkout_without_folder", "{} names no `folder`.", kCheckoutHeader));
  // These go into records.
  for (const std::string& text : {checkout.repository(), checkout.package}) {
    TRY(check_line(kCheckoutHeader, text, kMaxLineBytes));
    TRY(refuse_secret(kCheckoutHeader, text));
  }
  return checkout;
}

}  // namespace memoor::api
