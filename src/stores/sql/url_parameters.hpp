#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/store/store_url.hpp"

namespace firn {

/// The parameters of a database's URL that nobody has taken yet. Drivers spell one name in several
/// ways (`ssl-mode`, `sslMode`, `ssl_mode`), so case, '-' and '_' do not count.
class UrlParameters {
 public:
  explicit UrlParameters(const StoreUrl& url) : left_(url.parameters), jdbc_(url.jdbc) {}

  /// The value under any of these names. Two different values are an error.
  Result<std::optional<std::string>> take(std::initializer_list<std::string_view> names);
  Result<std::optional<bool>> take_flag(std::string_view name);
  void discard(std::span<const std::string_view> names);

  /// Refuses what is left. JDBC drivers have hundreds of properties that tune only themselves, so
  /// in their URLs it refuses just those that bear on security.
  Result<void> refuse_the_rest(std::string_view product) const;

 private:
  std::map<std::string, std::string> left_;
  bool jdbc_;
};

/// In lower case, without '-' and '_'.
std::string fold_spelling(std::string_view word);

}  // namespace firn
