#include "helpers/testing.hpp"
#include "search/index/passages.hpp"

namespace memoor::search {
namespace {

TEST(Passages, HaveNoHeadingFromACodeBlock) {
  for (const char* code : {"````md\n```\n# No\n```\n````", "~~~\n```\n# No\n~~~", "- ```sh\n  ls\n  ```"}) {
    const std::string content = std::string("# Kiln\n") + code + "\n## Firing\nOne.\nTwo.";
    EXPECT_EQ(heading_trail(content, content.find("Two")), "# Kiln › Firing\n\n") << code;
  }
}

}  // namespace
}  // namespace memoor::search
