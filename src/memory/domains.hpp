#pragma once

// The vault's domains, and the two root pages that describe them.

#include "access/client.hpp"
#include "memory/results.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The domains that the caller may know of: those that hold records, and those that the vault only names.
Result<std::vector<Domain>> domains_for(vault::View& view, const access::Client& caller);

/// The text of `INDEX.md` or `POLICY.md`, without the lines that name a domain or folder hidden from the caller.
Result<std::string> root_page_for(vault::View& view, const access::Client& caller, std::string_view path);

}  // namespace memoor
