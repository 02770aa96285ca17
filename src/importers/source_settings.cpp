// Reads the hidden files in which editors keep their settings. `Source::files` does not list those.

#include <zip.h>

#include <algorithm>

#include "importers/source.hpp"

namespace memoor::importers {

std::string Source::top_folder() const {
  if (!archive_ || files_.empty()) return "";
  std::string name = zip_get_name(archive_.get(), files_.front().index, 0);
  name.resize(name.size() - files_.front().name.size());
  std::ranges::replace(name, '\\', '/');
  return name;
}

std::string Source::read_settings(const std::string& name) const {
  constexpr size_t kMaxSettingsBytes = size_t{1} << 20;
  File file{name, kMaxSettingsBytes};
  if (archive_) {
    std::string on_windows = name;
    std::ranges::replace(on_windows, '/', '\\');
    const zip_int64_t index = std::max(zip_name_locate(archive_.get(), name.c_str(), 0),
                                       zip_name_locate(archive_.get(), on_windows.c_str(), 0));
    if (index < 0) return "";
    file.index = static_cast<uint64_t>(index);
  } else if (std::error_code ignored; !is_bundle_ || !is_regular_file(path_ / name, ignored)) {
    return "";
  }
  return read(file).and_then([](const Reader& reader) { return read_start(reader, kMaxSettingsBytes); }).value_or("");
}

}  // namespace memoor::importers
