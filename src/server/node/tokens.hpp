#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <firn/result.hpp>
#include <firn/server_options.hpp>

namespace firn::server {

/// The tokens that reach a namespace. Without any, it is open to all.
class Tokens {
 public:
  /// `token`, or each line of `token_file`. No error repeats a token.
  static Result<Tokens> read(const ServerOptions& options);

  bool empty() const { return tokens_.empty(); }
  /// The time that it takes does not depend on how much of `given` is right.
  bool admit(std::string_view given) const;

 private:
  std::vector<std::string> tokens_;
};

}  // namespace firn::server
