#pragma once

#include <string>

#include <firn/store.hpp>

namespace firn::sqlite {

/// Tells the file from its copies, on this machine or another. The file need not exist yet.
StoreMark mark_of_file(const std::string& path);

}  // namespace firn::sqlite
