#include <firn/sequence.hpp>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/sequence/definition.hpp"
#include "lib/sequence/sequence_impl.hpp"

namespace firn {
namespace {

// These take the Impl as a template argument because its name is private.

template <typename Impl>
[[gnu::noinline]] Result<std::uint64_t> next_after_refill(Impl& impl, bool may_wait) noexcept {
  const auto run = FIRN_TRY(impl.take_run(1, may_wait));
  return run.first;
}

template <typename Impl>
Result<std::uint64_t> next_number(Impl& impl, bool may_wait) noexcept {
  if (const Block block = impl.take_at_once(1); block.size() > 0) [[likely]]
    return block.first;
  return next_after_refill(impl, may_wait);
}

template <typename Impl>
Result<std::string> next_as_text(Impl& impl, bool may_wait) noexcept {
  std::string text;
  FIRN_TRY(impl.take_texts({&text, 1}, may_wait));
  return text;
}

}  // namespace

Sequence::Sequence(std::shared_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}

Result<Sequence> Sequence::open(const Options& options, std::string_view name) noexcept {
  auto sequences = FIRN_TRY(Sequences::open(options));
  return sequences.get(name);
}

Result<std::uint64_t> Sequence::next() const noexcept { return next_number(*impl_, true); }
Result<std::uint64_t> Sequence::try_next() const noexcept { return next_number(*impl_, false); }

Result<std::size_t> Sequence::fill(std::span<std::uint64_t> numbers) const noexcept {
  return impl_->take_numbers(numbers, true);
}
Result<std::size_t> Sequence::try_fill(std::span<std::uint64_t> numbers) const noexcept {
  return impl_->take_numbers(numbers, false);
}

Result<NumberRange> Sequence::range(std::uint64_t count) const noexcept {
  return impl_->take_run(count, true);
}
Result<NumberRange> Sequence::try_range(std::uint64_t count) const noexcept {
  return impl_->take_run(count, false);
}

Result<std::string> Sequence::next_text() const noexcept { return next_as_text(*impl_, true); }
Result<std::string> Sequence::try_next_text() const noexcept { return next_as_text(*impl_, false); }

Result<std::size_t> Sequence::fill_text(std::span<std::string> texts) const noexcept {
  return impl_->take_texts(texts, true);
}
Result<std::size_t> Sequence::try_fill_text(std::span<std::string> texts) const noexcept {
  return impl_->take_texts(texts, false);
}

const std::string& Sequence::name() const noexcept { return impl_->info().name; }
const SequenceDefinition& Sequence::definition() const noexcept {
  return impl_->live().definition();
}
SequenceStatus Sequence::status() const { return impl_->status(); }

Result<void> Sequence::reopen() const noexcept {
  return no_throw([&]() -> Result<void> {
    if (impl_->is_closed()) return sequence_closed(name());
    impl_->reopen();
    return {};
  });
}

Result<void> Sequence::close() const noexcept {
  return no_throw([&] {
    impl_->begin_close();
    return impl_->finish_close(impl_->deadline());
  });
}

}  // namespace firn
