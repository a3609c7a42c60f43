#include "lib/uuid/random_bits.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <stdexcept>

#include <firn/uuid.hpp>

#include "lib/platform/fork.hpp"
#include "lib/platform/random.hpp"

namespace firn {

void reopen_uuids() noexcept { RandomBits::reopen_all(); }

// OpenSSL tells a fork by the process id, which a snapshot or a new pid namespace can repeat. So
// this thread's generator is given bits that come straight from the kernel.
void RandomBits::reseed(std::int64_t second) {
  const std::atomic<std::uint64_t>& process = process_generation();
  const std::uint64_t generation = process;
  const std::uint64_t reopened = reopenings;
  left_ = 0;
  OPENSSL_cleanse(words_.data(), sizeof words_);
  const std::array fresh = {system_random(), system_random(), system_random(), system_random()};
  const ForkBarrier barrier;  // A child must not inherit one of OpenSSL's locks held.
  EVP_RAND_CTX* generator = RAND_get0_public(nullptr);
  if (generator == nullptr ||
      EVP_RAND_reseed(generator, 0, nullptr, 0,
                      reinterpret_cast<const unsigned char*>(fresh.data()), sizeof fresh) != 1) {
    throw std::runtime_error("OpenSSL could not seed its random generator");
  }
  process_ = &process;
  seeded_in_ = generation;
  seeded_after_ = reopened;
  seeded_at_ = second;
}

void RandomBits::refill() {
  const ForkBarrier barrier;
  if (RAND_bytes(reinterpret_cast<unsigned char*>(words_.data()), sizeof words_) != 1) {
    throw std::runtime_error("OpenSSL could not give random bytes");
  }
  left_ = words_.size();
}

}  // namespace firn
