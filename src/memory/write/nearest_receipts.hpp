#pragma once

#include "access/client.hpp"
#include "memory/results.hpp"
#include "memory/vault_reader.hpp"
#include "record/transaction.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Completes the receipts of a finished write with the records that a new one may have made untrue, and with a note
/// wherever `supersede` replaced nothing. It must not run on the writer's thread.
void add_nearest(VaultReader& reader, search::Engine& engine, const access::Client& caller,
                 const Submission& submission, Receipts& receipts);

}  // namespace memoor
