#pragma once

// Starting a background process that owns the vault.

#include "cli/run_folder.hpp"
#include "platform/this_process.hpp"

namespace memoor::cli {

/// The unlisted command that runs a background owner, and its flag for `OwnerInfo::skips_model`.
inline constexpr std::string_view kOwnCommand = "own-vault";
inline constexpr std::string_view kSkipModelFlag = "--skip-model";

/// Runs this program again as the `wanted` owner, which must call `daemonize` first. Returns when the new process is
/// listening, has found a suitable owner already running, or has failed.
Result<> start_in_background(const std::string& program, const Path& home, const OwnerInfo& wanted, const Path& log);

/// In the new process, ends the wait of `start_in_background` with this outcome. Only the first call counts.
void report_startup(const Result<>& outcome);

}  // namespace memoor::cli
