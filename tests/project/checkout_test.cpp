#include "memory/project/checkout.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(PlainRemote, AllAddressesOfARemoteAreOneAndHoldNoPassword) {
  for (const char* address :
       {"https://github.com/acme/backend", "https://github.com/Acme/Backend.git/", "git@github.com:acme/backend.git",
        "github.com:/acme/backend", "ssh://git@github.com:22/acme/backend.git", "git+ssh://github.com/acme/backend",
        "https://token@github.com/acme/backend", "https://ann:p@ss/w#rd@github.com/acme/backend",
        "https://github.com/acme/backend.git?access_token=secret"}) {
    EXPECT_EQ(plain_remote(address), "github.com/acme/backend") << address;
  }
}

TEST(PlainRemote, AnotherCheckoutIsNoRemoteButABareRepositoryIs) {
  for (const char* address : {"", "/code/site", "/code/site/.git", "../site", "file:///code/site", "C:/code/site"}) {
    EXPECT_EQ(plain_remote(address), "") << address;
  }
  EXPECT_EQ(plain_remote("file:///srv/git/site.git"), "/srv/git/site");
}

}  // namespace
}  // namespace memoor
