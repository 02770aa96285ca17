#pragma once

// Finishing a write that a crash, a power cut or a failing disk has interrupted.

#include <functional>

#include "vault/disk.hpp"

namespace memoor::vault {

/// Records that the branch is about to jump to a commit made elsewhere. The commits alone would not show that Memoor
/// has to write their files.
Result<> record_checkout(const Path& scratch, const git::Id& from, const git::Id& to);

/// Makes the files that Memoor changed between `settled` and `head` match `head`, unless the user has edited them
/// since. `on_file` gets the path of each such file, edited or not, and its blob in `head`.
Result<> restore_files(const git::Repository& repository, const git::WorkTree& tree, Disk& disk, const git::Id& settled,
                       const git::Id& head, const std::function<void(const std::string&, const git::Id&)>& on_file);

}  // namespace memoor::vault
