#include <firn/namespace.hpp>

#include "lib/admin/operations.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/registry/pool.hpp"

namespace firn {
namespace {

// A restore takes the whole store back, so the cure of release 0.1 must cover as much as recover().
Result<Timestamp> fence_after_restore(const Registry& registry) {
  FIRN_TRY(admin::fence(registry, std::nullopt));
  auto names = admin::namespace_names(registry);
  // A store that was written for that release cannot list its namespaces.
  if (!names && names.error().code() == ErrorCode::invalid_argument) {
    names = std::vector{registry.options().namespace_name};
  }
  if (!names) return names.error();
  const auto recovery = FIRN_TRY(admin::recover_namespaces(registry, *names));
  if (!recovery.failures.empty()) return recovery.failures.front();
  const auto record = FIRN_TRY(registry.expect());
  return Geometry(record.layout).timestamp_of(record.fence_tick);
}

}  // namespace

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
  return impl_->write([](const Registry& registry) { return registry.register_layout(); });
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

Result<Timestamp> Namespace::fence(std::optional<Id> above) noexcept {
  return impl_->write([&](const Registry& registry) {
    return above ? admin::fence(registry, above) : fence_after_restore(registry);
  });
}

}  // namespace firn
