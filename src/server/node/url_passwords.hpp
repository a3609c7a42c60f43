#pragma once

#include <list>
#include <string>
#include <vector>

#include <firn/options.hpp>

#include "lib/platform/descriptor.hpp"
#include "lib/store/store_url.hpp"

namespace firn::server {

/// Lets a reload replace a password that is written in a URL. Stores read a password file again at
/// each log-in, so such a password is handed to them as a file that exists only in memory.
class UrlPasswords {
 public:
  /// `options` with those files, and with each URL as it first was if only its password differs.
  Result<Options> adopt(Options options);
  /// Puts the passwords of the latest adopt() in force.
  Result<void> commit();

 private:
  /// The URLs that share a password: the store's, or those of an existing table's databases.
  struct Login {
    std::vector<std::string> first_urls;
    std::vector<StoreUrl> without_password;
    std::string newest_password;
    Descriptor file;
  };

  Result<void> adopt(std::vector<std::string>& urls, std::string& password_file);

  std::list<Login> logins_;
};

}  // namespace firn::server
