#pragma once

// Reads what other programs export, and sends it on in batches as `POST /v1/import` takes them. It runs where the file
// is: in `memoor import`, or in the server for a file that was uploaded.

#include "importers/source.hpp"
#include "memory/project/checkout.hpp"
#include "support/json.hpp"

namespace memoor::importers {

struct Callbacks {
  /// Makes one `POST /v1/import` request, and gives the reply.
  std::function<Result<Json>(const Json& request)> send;
  /// Takes `{event: progress, done, total, added, pending, present, skipped}`, `{event: skipped, where, code, cause}`,
  /// `{event: warning, where, cause}` and `{event: personal, where, topic, excerpt, kept_private}`. With the option
  /// `list_new`, also `{event: new, where, memory}` for each new memory. An error ends the import.
  std::function<Result<>(const Json& event)> on_event;
  /// Makes one `POST /v1/sessions/import` request, and gives the reply.
  std::function<Result<Json>(const Json& request)> send_turns;
  /// Gives what `GET /v1/project` gives for a checkout. Unset for an upload, whose files lie in none.
  std::function<Result<Json>(const Checkout& checkout)> find_project;
};

/// `options` are `format`, `conversations`, `list_new`, and those of the request. Gives `{event: done, format, dry_run,
/// added, pending, present, skipped, personal, unread_conversations, unread_files, unread_names, users, sample,
/// transactions}`, with the sums of `send_turns` as `turns` for transcripts, with `no_memories` if an export lacks
/// them, and with an `error` too if it had to stop after it began.
Result<Json> run_import(const Source& source, const Json& options, const Callbacks& callbacks);

}  // namespace memoor::importers
