#pragma once

// How a program on the user's machine tells the server which checkout it works in.

#include "memory/project/checkout.hpp"
#include "support/json.hpp"

namespace memoor::api {

/// Its value is a query string of the checkout's fields.
inline constexpr std::string_view kCheckoutHeader = "X-Memoor-Checkout";

std::string write_checkout(const Checkout& checkout);
Result<Checkout> read_checkout(std::string_view value);

}  // namespace memoor::api
