#pragma once

// Making a restored home at least as private as the home that it replaces.

#include "restore/used_home.hpp"

namespace memoor {
class Service;
}

namespace memoor::restore {

/// Gives the staged home, which is not in use, the used home's ledger and kept rules. If the used home's POLICY.md is
/// stricter in any way, it replaces the backup's, and the result is true.
Result<bool> adopt_later_rules(const Home& staged, const UsedHome& used);

/// The level that each of the backup's records must have, for those that are more private in the used home.
using Levels = std::map<std::string, Privacy>;
Result<Levels> later_levels(const Home& staged, const Inventory& restored, const UsedHome& used);

/// Raises these records as the owner would, which moves private ones to the private store. A record whose file refuses
/// the change is closed where it is.
Result<> raise_levels(Service& staged, const Levels& levels);

/// Fails if any of these records is still more open than its level.
Result<> check_levels(Service& staged, const Levels& levels);

}  // namespace memoor::restore
