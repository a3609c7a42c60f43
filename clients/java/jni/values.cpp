#include "values.hpp"

#include <chrono>

namespace firn::jni {

std::string text_of(JNIEnv* env, jbyteArray bytes) {
  const jsize size = env->GetArrayLength(bytes);
  std::string text(size, '\0');
  env->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

jbyteArray bytes_of(JNIEnv* env, std::string_view text) noexcept {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = env->NewByteArray(size);
  if (bytes != nullptr) {
    env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  }
  return bytes;
}

// A step that fails leaves an exception of its own pending.
void throw_in_java(JNIEnv* env, jclass jni, const Error& error) noexcept {
  jmethodID make = env->GetStaticMethodID(jni, "failure", "([B[BJ)Lio/firn/FirnException;");
  jbyteArray code = make != nullptr ? bytes_of(env, to_string(error.code())) : nullptr;
  jbyteArray message = code != nullptr ? bytes_of(env, error.message()) : nullptr;
  if (message == nullptr) return;
  const jlong retry_after = error.retry_after().value_or(std::chrono::nanoseconds(-1)).count();
  jobject exception = env->CallStaticObjectMethod(jni, make, code, message, retry_after);
  if (env->ExceptionCheck() == JNI_FALSE) env->Throw(static_cast<jthrowable>(exception));
}

}  // namespace firn::jni
