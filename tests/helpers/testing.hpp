#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "platform/files.hpp"
#include "support/crypto.hpp"
#include "support/error.hpp"

namespace memoor {

/// The value of a result. An error fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(std::string(name_of(result.error().code)) + ": " + result.error().message);
  return *std::move(result);
}

/// The error of a result. A value fails the test.
template <class T>
Error refusal(const Result<T>& result) {
  if (result) throw std::runtime_error("expected an error");
  return result.error();
}

/// An empty folder that is removed at the end of the test.
class TempFolder {
 public:
  TempFolder() { must(make_folders(path_)); }
  TempFolder(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_ = std::filesystem::temp_directory_path() / ("memoor-test-" + random_name(10));
};

}  // namespace memoor
