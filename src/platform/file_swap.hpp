#pragma once

// System calls for replacing a file that another program may be saving.

#include "platform/files.hpp"

namespace memoor {

/// Renames a file. Gives false if `from` is missing or `to` exists.
Result<bool> rename_no_replace(const Path& from, const Path& to);

/// Swaps two files atomically. The error is `std::errc::not_supported` if the file system cannot do that.
std::error_code exchange_files(const Path& one, const Path& other);

/// Whether any process has the file open for writing. Only Linux can tell, and only on a local disk. The portable code
/// recognises one case: a file that an editor has just emptied in order to write it again.
bool is_open_for_writing(const Path& path);

/// Asks Linux to start writing the file to the disk. It does not wait.
void start_writeback(const Descriptor& file);

}  // namespace memoor
