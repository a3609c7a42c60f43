// What libfirn.so exports in place of the module's code.
#include <firn/stores.hpp>

#include "lib/store/built_in_stores.hpp"

namespace firn {

Result<std::unique_ptr<Store>> kubernetes_store(const StoreConfig& config) {
  return open_store_as("kubernetes", config);
}

}  // namespace firn
