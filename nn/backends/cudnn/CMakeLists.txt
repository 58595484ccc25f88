# Leaves this file, unless the library was insisted on.
macro(do_without_cudnn reason)
  if(TOKIN_CUDNN STREQUAL AUTO)
    message(STATUS "Building without the cuDNN back end: ${reason}")
    return()
  endif()
  message(FATAL_ERROR "TOKIN_CUDNN is on, but ${reason}")
endmacro()

find_package(CUDAToolkit 12 QUIET)
find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDNN_ROOT PATH_SUFFIXES include)
find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR} ENV CUDNN_ROOT PATH_SUFFIXES lib lib/x64)
if(NOT CUDAToolkit_FOUND OR NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
  do_without_cudnn("CUDA 12 or later with cuDNN 9 was not found")
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "NVIDIA's compiler")
endif()
# enable_language() cannot fail without stopping everything, and nvcc rejects host compilers newer than itself.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/trial.cu "__global__ void trial() {}\n")
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} -c trial.cu WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                RESULT_VARIABLE status OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
if(NOT status EQUAL 0)
  do_without_cudnn("${CMAKE_CUDA_COMPILER} does not work here:\n${complaint}")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # Turing, Ampere with Ada, Hopper; the driver compiles the last one's PTX for later GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX /backend.cpp$)
add_library(tokin_cuda MODULE ${sources})
set_target_properties(tokin_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_compile_options(tokin_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_include_directories(tokin_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(tokin_cuda PRIVATE tokin_nn spdlog::spdlog CUDA::cudart_static CUDA::cublas CUDA::cublasLt
                      ${CUDNN_LIBRARY})
