#pragma once

#include <onnxruntime_c_api.h>

#include <memory>

#include "nn/backends/onnxruntime/api.h"

namespace tokin::nn::onnxruntime {

template <class Object>
using Release = void(ORT_API_CALL*)(Object*);

// One of ONNX Runtime's objects, with the function that frees it.
template <class Object>
using Owned = std::unique_ptr<Object, Release<Object>>;

// Calls a function whose last parameter receives a new object, and returns that object. Throws Error.
template <class Object, class Create, class... Arguments>
Owned<Object> make_owned(const Api& api, Release<Object> release, Create create, Arguments... arguments) {
  Object* object = nullptr;
  api.check(create(arguments..., &object));
  return {object, release};
}

}  // namespace tokin::nn::onnxruntime
