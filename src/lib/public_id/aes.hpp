#pragma once

#include <array>
#include <cstdint>

struct evp_cipher_ctx_st;

namespace firn {

/// A key for OpenSSL's AES-256, one block at a time. Throws if OpenSSL fails.
class AesKey {
 public:
  using Bytes = std::array<std::uint8_t, 32>;
  using Block = std::array<std::uint8_t, 16>;

  /// Belongs to the thread that asked for it, until that thread asks for another.
  class Cipher {
   public:
    void encrypt(Block& block) const;

   private:
    friend AesKey;
    explicit Cipher(evp_cipher_ctx_st* context) : context_(context) {}

    evp_cipher_ctx_st* context_;
  };

  explicit AesKey(const Bytes& bytes);
  AesKey(const AesKey&) = default;
  AesKey& operator=(const AesKey&) = default;
  ~AesKey();

  Cipher cipher() const;
  bool operator==(const AesKey& other) const { return bytes_ == other.bytes_; }

 private:
  Bytes bytes_;
  /// Tells a thread whether its context has this key already.
  std::uint64_t serial_;
};

}  // namespace firn
