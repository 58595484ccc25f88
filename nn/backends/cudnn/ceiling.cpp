#include <algorithm>
#include <bit>
#include <chrono>
#include <random>
#include <vector>

#include "nn/backends/cudnn/backend.h"
#include "nn/backends/cudnn/device.h"
#include "nn/fp8.h"

namespace tokin::nn::cudnn {
namespace {

constexpr std::size_t kMatrixSide = 8192;
constexpr std::size_t kProductWorkspaceBytes = 32 << 20;
constexpr int kProductsAtOnce = 4;

auto square_layout(cudaDataType type) {
  return make_owned<cublasLtMatrixLayout_t, &Libraries::cublasLtMatrixLayoutDestroy>(
      "cublasLtMatrixLayoutCreate", libraries().cublasLtMatrixLayoutCreate, type, kMatrixSide, kMatrixSide,
      kMatrixSide);
}

// Zeros would draw less power, and so run faster than any real data. One random strip is repeated.
cuda::Resource random_matrix(const Device& device, cudaDataType type) {
  constexpr std::size_t kStripRows = 128;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<float> values(kStripRows * kMatrixSide);
  for (float& value : values) value = normal(random);
  std::vector<std::uint8_t> codes(values.size());
  const auto to_int8 = [](float value) { return static_cast<std::uint8_t>(static_cast<int>(24 * value)); };
  std::ranges::transform(values, codes.begin(), type == CUDA_R_8I ? +to_int8 : to_fp8);
  const bool has_bytes = type == CUDA_R_8F_E4M3 || type == CUDA_R_8I;
  const cuda::Resource strip =
      has_bytes ? device.context().upload(std::as_bytes(std::span(codes))) : device.upload(values);
  const std::size_t row_bytes = kMatrixSide * (has_bytes ? 1 : type == CUDA_R_16F ? 2 : 4);
  cuda::Resource matrix = device.context().zeros(kMatrixSide * row_bytes);
  for (std::size_t row = 0; row < kMatrixSide; row += kStripRows) {
    TOKIN_DRIVER(cuMemcpyDtoD, static_cast<std::byte*>(matrix.get()) + row * row_bytes, strip.get(),
                 kStripRows * row_bytes);
  }
  return matrix;
}

}  // namespace

double matrix_ceiling(const std::string& precision_name, const cuda::Gpu& gpu, double seconds) {
  const bool is_fp8 = precision_name == "fp8-tc";
  const bool is_int8 = precision_name == "int8-tc";
  const Precision precision = Precision::named(is_fp8 ? "fp16-tc" : precision_name);
  const Device device(gpu, precision);
  const cudaDataType factor_type = is_int8 ? CUDA_R_32I : CUDA_R_32F;
  const cudaDataType out_type = precision.half ? CUDA_R_16F : factor_type;
  const cudaDataType in_type = is_fp8 ? CUDA_R_8F_E4M3 : is_int8 ? CUDA_R_8I : out_type;
  const cublasComputeType_t compute_type = is_int8 ? CUBLAS_COMPUTE_32I : device.compute_type();

  const auto library =
      make_owned<cublasLtHandle_t, &Libraries::cublasLtDestroy>("cublasLtCreate", libraries().cublasLtCreate);
  const auto product = make_owned<cublasLtMatmulDesc_t, &Libraries::cublasLtMatmulDescDestroy>(
      "cublasLtMatmulDescCreate", libraries().cublasLtMatmulDescCreate, compute_type, factor_type);
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    TOKIN_LIBRARY(cublasLtMatmulDescSetAttribute, product.get(), attribute, &value, sizeof(value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  // As in the tower kernel, the sums stay in the Tensor Cores.
  if (is_fp8) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  const auto in_layout = square_layout(in_type);
  const auto out_layout = square_layout(out_type);
  const cuda::Resource left = random_matrix(device, in_type);
  const cuda::Resource right = random_matrix(device, in_type);
  const cuda::Resource out = device.context().zeros(kMatrixSide * kMatrixSide * precision.bytes());
  const cuda::Resource workspace = device.context().zeros(kProductWorkspaceBytes);

  const auto multiply = [&] {
    const std::int32_t one = is_int8 ? 1 : std::bit_cast<std::int32_t>(1.0F);
    const std::int32_t zero = 0;
    for (int count = 0; count < kProductsAtOnce; ++count) {
      TOKIN_LIBRARY(cublasLtMatmul, library.get(), product.get(), &one, left.get(), in_layout.get(), right.get(),
                    in_layout.get(), &zero, out.get(), out_layout.get(), out.get(), out_layout.get(), nullptr,
                    workspace.get(), kProductWorkspaceBytes, nullptr);
    }
    TOKIN_DRIVER(cuStreamSynchronize, nullptr);
  };
  multiply();
  const auto start = std::chrono::steady_clock::now();
  for (int products = kProductsAtOnce;; products += kProductsAtOnce) {
    multiply();
    const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (elapsed >= seconds) return 2e-12 * products * kMatrixSide * kMatrixSide * kMatrixSide / elapsed;
  }
}

}  // namespace tokin::nn::cudnn
