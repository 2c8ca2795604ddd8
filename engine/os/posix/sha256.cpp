#include <openssl/sha.h>

#include "os/system.hpp"

namespace rasterproc::os {

std::array<unsigned char, 32> sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data());
  return hash;
}

}  // namespace rasterproc::os
