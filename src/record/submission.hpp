#pragma once

#include "record/transaction.hpp"

namespace memoor {

/// Reads a write request, and makes every check that needs no vault. An error in a list names its item.
Result<Submission> read_submission(const Envelope& envelope, const Json& body);

}  // namespace memoor
