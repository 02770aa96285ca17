// Reads the hidden files in which editors keep their settings. `Source::files` does not list those.

#include <zip.h>

#include <algorithm>

#include "importers/source.hpp"

namespace memoor::importers {

std::string File::stored_name() const {
  if (!archive) return name;
  std::string stored = zip_get_name(archive.get(), index, 0);
  std::ranges::replace(stored, '\\', '/');
  return stored;
}

std::string Source::read_settings(const File& beside, const std::string& stored_name) const {
  constexpr size_t kMaxSettingsBytes = size_t{1} << 20;
  File file{.name = stored_name, .size = kMaxSettingsBytes, .archive = beside.archive};
  if (file.archive) {
    std::string on_windows = stored_name;
    std::ranges::replace(on_windows, '/', '\\');
    const zip_int64_t index = std::max(zip_name_locate(file.archive.get(), stored_name.c_str(), 0),
                                       zip_name_locate(file.archive.get(), on_windows.c_str(), 0));
    if (index < 0) return "";
    file.index = static_cast<uint64_t>(index);
  } else if (std::error_code ignored; !is_bundle_ || !is_regular_file(path_ / stored_name, ignored)) {
    return "";
  }
  return read(file).and_then([](const Reader& reader) { return read_start(reader, kMaxSettingsBytes); }).value_or("");
}

}  // namespace memoor::importers
