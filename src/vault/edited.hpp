#pragma once

// The vault's files that differ from its last commit. The catalog lists them, each with the time at which it was last
// seen to change, or with the reason why it stays out of Git.

#include "vault/vault.hpp"

namespace memoor::vault {

/// Lists a file, or takes it off the list, by its text; it has none if it is gone. Says whether it may be committed.
Result<bool> note_edit(View& view, const std::string& path, const std::optional<std::string>& text,
                       Signature signature);
/// Takes a file off the list.
Result<> forget_edit(View& view, const std::string& path);

/// Notes what the watcher does not report: INDEX.md, POLICY.md, and the files that another program's move of the
/// branch from `old_head` has made different or the same. `in_full` also judges deletions again.
Result<> follow_edits(View& view, const git::Id& old_head, bool in_full);

/// When the first and the last of the files that wait for a commit were seen to change. Nothing if none waits.
Result<std::optional<std::pair<Instant, Instant>>> waiting_edits(View& view);

/// Stages one commit of the waiting files that were last seen to change before a time, and that the user has not
/// staged. It takes those whose paths sort after `after`, and gives the path to go on from, or nothing once all are
/// done.
Result<std::optional<std::string>> commit_edits(Vault& vault, Instant before, const std::string& after);

/// Fails if a transaction may not write this file, because of what the user has left in it or has said about it.
Result<> check_writable(View& view, Store& store, Side side, const std::string& path);

}  // namespace memoor::vault
