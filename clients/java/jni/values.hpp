// How values and errors cross to io.firn.internal.embedded.Jni. Nothing here keeps a reference to
// a Java object, so a class loader that has used firn can be collected.
#pragma once

#include <jni.h>

#include <string>
#include <string_view>
#include <type_traits>

#include <firn/result.hpp>

#include "lib/platform/no_throw.hpp"

/// Begins the definition of one of that class's methods.
#define FIRN_JNI(Type, name) \
  extern "C" JNIEXPORT Type JNICALL Java_io_firn_internal_embedded_Jni_##name

namespace firn::jni {

std::string text_of(JNIEnv* env, jbyteArray bytes);
/// Null, with an exception pending, if the JVM has no memory.
jbyteArray bytes_of(JNIEnv* env, std::string_view text) noexcept;

/// Makes the method that is running throw a FirnException when it returns.
[[gnu::cold]] void throw_in_java(JNIEnv* env, jclass jni, const Error& error) noexcept;

/// Runs `body`, which returns a Result<Value> and may throw.
template <typename Value, typename Body>
Value value_or_throw(JNIEnv* env, jclass jni, Body&& body) noexcept {
  const Result<Value> result = no_throw([&]() -> Result<Value> { return body(); });
  if (!result) {
    throw_in_java(env, jni, result.error());
    return Value();
  }
  if constexpr (!std::is_void_v<Value>) return *result;
}

/// Java holds a native object as its address.
template <typename Object>
Object& object_at(jlong address) noexcept {
  return *reinterpret_cast<Object*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <typename Object>
jlong address_of(Object& object) noexcept {
  return reinterpret_cast<jlong>(&object);
}

}  // namespace firn::jni
