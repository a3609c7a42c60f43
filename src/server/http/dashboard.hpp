#pragma once

#include <string>
#include <string_view>

namespace firn::server {

/// The header lines for a self-contained page. Its Content-Security-Policy allows the page's own
/// script and style elements, by their hashes, and requests to this server; nothing else.
std::string page_headers(std::string_view html);

}  // namespace firn::server
