#pragma once

#include "record/record.hpp"
#include "vault/origin.hpp"

namespace memoor {

/// One entry of a memory's history in an export.
struct ExportedVersion {
  Record record;
  vault::Origin origin;
};

}  // namespace memoor
