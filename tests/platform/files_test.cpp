#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(Files, OneHolderHasTheLock) {
  const TempFolder folder;
  auto first = must(try_lock_file(folder / "lock"));
  EXPECT_TRUE(first);
  EXPECT_FALSE(must(try_lock_file(folder / "lock")));
  first.reset();
  EXPECT_TRUE(must(try_lock_file(folder / "lock")));
}

}  // namespace
}  // namespace memoor
