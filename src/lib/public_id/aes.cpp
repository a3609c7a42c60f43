#include "lib/public_id/aes.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <atomic>
#include <memory>
#include <stdexcept>

#include "lib/platform/fork.hpp"

namespace firn {
namespace {

constinit std::atomic<std::uint64_t> aes_keys_made{0};

// OpenSSL does not let threads share a context, and making one costs more than a whole public id.
struct ThreadCipher {
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context{nullptr,
                                                                          EVP_CIPHER_CTX_free};
  std::uint64_t serial = 0;
};

void require_aes(bool worked) {
  if (!worked) throw std::runtime_error("OpenSSL could not run AES-256");
}

}  // namespace

AesKey::AesKey(const Bytes& bytes) : bytes_(bytes), serial_(++aes_keys_made) {}

AesKey::~AesKey() { OPENSSL_cleanse(bytes_.data(), bytes_.size()); }

AesKey::Cipher AesKey::cipher() const {
  thread_local ThreadCipher own;
  if (own.serial != serial_) {
    const ForkBarrier barrier;  // A child must not inherit one of OpenSSL's locks held.
    own.serial = 0;
    if (!own.context) own.context.reset(EVP_CIPHER_CTX_new());
    require_aes(own.context && EVP_EncryptInit_ex2(own.context.get(), EVP_aes_256_ecb(),
                                                   bytes_.data(), nullptr, nullptr) == 1);
    own.serial = serial_;
  }
  return Cipher(own.context.get());
}

void AesKey::Cipher::encrypt(Block& block) const {
  require_aes(EVP_Cipher(context_, block.data(), block.data(), sizeof block) > 0);
}

}  // namespace firn
