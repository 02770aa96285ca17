#pragma once

// Generated ids, and the short handles by which a model knows them.

#include <string>
#include <string_view>

namespace memoor {

inline constexpr std::string_view kGeneratedIdPrefix = "m-";

/// A new id, such as `m-7k2p9x4qhw3d`.
std::string generate_id();

/// `7k2p9` for the generated id `m-7k2p9x4qhw3d`. Any other id is its own handle.
std::string_view handle_of(std::string_view id);

/// Whether the text could be the handle of a generated id.
bool is_handle(std::string_view text);

}  // namespace memoor
