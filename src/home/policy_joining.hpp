#pragma once

#include <optional>
#include <string>
#include <vector>

namespace memoor {

/// One of two vaults that become one.
struct PolicySide {
  /// Of its POLICY.md.
  std::string text;
  std::vector<std::string> pages;
};

/// A POLICY.md for both vaults' pages, under which none is more open than it was. It is the two texts merged if that
/// will do, and otherwise ours with the rules that keep their pages closed. Nothing if ours cannot take rules.
std::optional<std::string> join_policies(const PolicySide& ours, const PolicySide& theirs);

}  // namespace memoor
