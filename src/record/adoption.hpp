#pragma once

// The rules for an adopted vault: a folder that had notes or Git history before Memoor was set up in it.

#include "record/policy.hpp"

namespace memoor {

/// Whether a page is the user's own, and not one written for Memoor in one of its folders.
bool is_users_note(std::string_view path, std::string_view text);

/// The POLICY.md of a vault that is being adopted. `closed` lists the user's notes inside Memoor's own
/// folders, which need a rule to stay sensitive. Paths in `ignored` that no rule can name are skipped.
std::string adoption_policy(std::span<const std::string> closed, std::span<const std::string> ignored);

/// Whether a rule in POLICY.md can name this path.
bool is_valid_rule_path(std::string_view path);

/// Takes `adopted`, `ignore` and the folder rules from `fallback`, wherever `policy` does not set them.
Policy with_fallback_policy(Policy policy, const Policy& fallback);

/// The level of INDEX.md or POLICY.md: `public` unless a rule names exactly that file.
Privacy privacy_of_root_page(std::string_view path, const Policy& policy);

}  // namespace memoor
