#include "lib/store/built_in_stores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include <firn/options.hpp>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

const ListedStore* store_for_url(std::string_view url) {
  const std::string scheme = scheme_of(url);
  if (scheme.empty()) return nullptr;
  for (const ListedStore& store : listed_stores()) {
    if (std::ranges::count(store.descriptor.schemes, scheme) > 0) return &store;
  }
  return nullptr;
}

// For capabilities that one store has.
const ListedStore& store_with(bool StoreDescriptor::* capability) {
  return *std::ranges::find_if(
      listed_stores(), [&](const ListedStore& store) { return store.descriptor.*capability; });
}

std::string cmake_option(const StoreDescriptor& store) {
  std::string option = fmt::format("FIRN_STORE_{}", store.name);
  for (char& letter : option) letter = static_cast<char>(std::toupper(letter));
  return option;
}

// Null if the store is neither linked in nor a module.
Result<const StoreFunctions*> functions_of(const ListedStore& listed) {
  const StoreDescriptor& store = listed.descriptor;
  if (listed.load_module == nullptr) {
    return store.functions.open != nullptr ? &store.functions : nullptr;
  }
  const auto loaded = listed.load_module(store.name);
  if (loaded) return static_cast<const StoreFunctions*>(*loaded);
  return invalid(
      fmt::format("cannot load the {} store: {}. It needs its module, which comes with the package "
                  "firn or from "
                  "a build with -D{}=ON, and the package {}",
                  store.name, loaded.error().message(), cmake_option(store), store.client_package));
}

Error unknown_scheme(std::string_view url) {
  std::vector<std::string> starts;
  for (const ListedStore& store : listed_stores()) {
    starts.push_back(
        fmt::format("{}:{}", store.descriptor.schemes[0], store.descriptor.embedded ? "" : "//"));
  }
  return invalid(fmt::format("{} is not a store's URL: it must start with one of {}",
                             quote(redact_url(url)), fmt::join(starts, ", ")));
}

}  // namespace

const StoreDescriptor* describe_store(std::string_view url) {
  const ListedStore* const store = store_for_url(url);
  return store != nullptr ? &store->descriptor : nullptr;
}

bool is_embedded(std::string_view url) {
  const StoreDescriptor* const store = describe_store(url);
  return store != nullptr && store->embedded;
}

std::string embedded_url(std::string_view path) {
  return fmt::format("{}:{}", store_with(&StoreDescriptor::embedded).descriptor.schemes[0], path);
}

Result<const StoreFunctions*> load_store(std::string_view url) {
  const ListedStore* const store = store_for_url(url);
  if (store == nullptr) return unknown_scheme(url);
  const StoreFunctions* const functions = FIRN_TRY(functions_of(*store));
  if (functions != nullptr) return functions;
  return invalid(fmt::format(
      "the {0} store is not built in: build firn with -D{1}=ON or, with firn::core, link "
      "firn::store_{0} and set Options::store_factory to firn::{0}_store",
      store->descriptor.name, cmake_option(store->descriptor)));
}

Result<StoreFactory> built_in_store_factory(std::string_view url) {
  const StoreFunctions* const functions = FIRN_TRY(load_store(url));
  return functions->open;
}

Result<std::unique_ptr<Store>> open_store_as(std::string_view scheme, const StoreConfig& config) {
  return no_throw([&]() -> Result<std::unique_ptr<Store>> {
    const StoreFactory factory = FIRN_TRY(built_in_store_factory(fmt::format("{}:", scheme)));
    return factory(config);
  });
}

Result<TableFactory> built_in_table_factory() {
  const ListedStore& store = store_with(&StoreDescriptor::existing_tables);
  const StoreFunctions* const functions = FIRN_TRY(functions_of(store));
  if (functions != nullptr) return functions->open_tables;
  return invalid(fmt::format(
      "existing tables are not built in: build firn with -D{1}=ON or, with firn::core, link "
      "firn::store_{0} and set SequenceOptions::table_factory to firn::{0}_tables",
      store.descriptor.name, cmake_option(store.descriptor)));
}

}  // namespace firn
