#pragma once

// The routes that sign a browser in and out, and the cookie that it keeps meanwhile.

#include "access/sign_ins.hpp"
#include "api/site.hpp"

namespace memoor::api {

/// `site` must outlive the routes.
Routes sign_in_routes(SignIns sign_ins, const Site& site);
void add_sign_in_schemas(Json& all);

/// The sign-in that the request's cookie stands for. Whether the request may rely on it is for the gate to say.
Result<access::SignIn> sign_in_of(const SignIns& sign_ins, const http::Request& request);

}  // namespace memoor::api
