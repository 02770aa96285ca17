#include "record/links.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(WikiLinks, DoNotCountInCode) {
  for (const char* content : {"````\n```\n[[no]]\n```\n````\n[[yes]]", "```\nprint('```', [[no]])\n```\n[[yes]]",
                              "Type ``` first. [[yes]]\n```\n[[no]]\n```", "~~~\n```\n[[no]]\n~~~\n[[yes]]",
                              "- a\n  - b\n    ```sh\n    [[no]]\n    ```\n[[yes]]", "> ~~~\n> [[no]]\n> ~~~\n[[yes]]",
                              "`[[no]]` ```[[no]]``` ![[no]] [[yes]]", "好~~~ [[yes]] 好~~~", "```\n[[yes]]"}) {
    EXPECT_THAT(links_of({.id = "a", .content = content}), testing::ElementsAre(Link{Relation::link, "yes"}))
        << content;
  }
}

TEST(WikiLinks, AreRemovedOnlyOutsideCode) {
  const std::vector<std::string> names = {"a"};
  EXPECT_EQ(without_wiki_links("[[a|A]]\r\n````\n```\n[[a]]\n````\n[[a]] [[b]]\n", names),
            "A\r\n````\n```\n[[a]]\n````\na [[b]]\n");
}

}  // namespace
}  // namespace memoor
