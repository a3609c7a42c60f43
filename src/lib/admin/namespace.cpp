#include <firn/namespace.hpp>

#include "lib/admin/operations.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/registry/pool.hpp"

namespace firn {

std::string_view to_string(WorkerInfo::State state) noexcept {
  if (state == WorkerInfo::State::free) return "free";
  return state == WorkerInfo::State::held ? "held" : "permanent";
}

class Namespace::Impl {
 public:
  explicit Impl(Registry registry) : registry_(std::move(registry)) {}

  const Registry& registry() const { return registry_; }

  /// Whatever writes may register the layout, so the options must be fit for a generator.
  template <typename Operation>
  auto write(const Operation& operation) const noexcept {
    return no_throw([&]() -> std::invoke_result_t<Operation, const Registry&> {
      FIRN_TRY(check_generator_options(registry_.options()));
      return operation(registry_);
    });
  }

 private:
  Registry registry_;
};

Result<Namespace> Namespace::open(const Options& options) noexcept {
  return no_throw([&]() -> Result<Namespace> {
    auto registry = FIRN_TRY(Registry::open(options));
    return Namespace(std::make_unique<Impl>(std::move(registry)));
  });
}

Namespace::Namespace(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Namespace::Namespace(Namespace&& other) noexcept = default;
Namespace& Namespace::operator=(Namespace&& other) noexcept = default;
Namespace::~Namespace() = default;

Result<bool> Namespace::init() noexcept {
  return impl_->write([](const Registry& registry) -> Result<bool> {
    const bool made = FIRN_TRY(registry.register_layout());
    // So that the pulse knows its file or table, and would know a copy.
    FIRN_TRY(registry.store().pulse({.fresh = true}));
    return made;
  });
}

Result<PoolInfo> Namespace::workers() noexcept {
  return no_throw([&] { return admin::describe_pool(impl_->registry()); });
}

Result<Timestamp> Namespace::retire(std::uint64_t number) noexcept {
  return impl_->write([&](const Registry& registry) { return admin::retire(registry, number); });
}

Result<void> Namespace::assign(const WorkerSet& numbers) noexcept {
  return impl_->write([&](const Registry& registry) { return admin::assign(registry, numbers); });
}

Result<Timestamp> Namespace::fence(Id above) noexcept {
  return impl_->write([&](const Registry& registry) { return admin::fence(registry, above); });
}

}  // namespace firn
