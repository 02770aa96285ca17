#pragma once

// Downloading models and waiting for the index, with progress on the terminal.

#include "cli/connection.hpp"
#include "cli/terminal.hpp"

namespace memoor::cli {

/// Whether using the model would mean downloading it first.
bool model_is_missing(const embedding::Options& options);

/// The options with their download shown on `progress`, which must outlive them.
embedding::Options showing_download(embedding::Options options, Progress& progress);

/// Downloads the model if it is missing, saying so, and gives its folder.
Result<std::string> download_model(const embedding::Options& options);

/// The same two for the reranker, given its hub name or folder.
bool reranker_is_missing(const std::string& model);
Result<std::string> download_reranker(const std::string& model);

/// Waits while the index is catching up, for at most `timeout`, and gives the last `/v1/status`.
Result<Json> wait_for_index(Connection& connection, std::chrono::seconds timeout);

/// Why the index is not fresh, given the server's own `detail`.
std::string explain_index(const Connection& connection, std::string_view detail);

}  // namespace memoor::cli
