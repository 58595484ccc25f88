include(CheckLanguage)
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND AND NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "NVIDIA's compiler")
endif()
find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDNN_ROOT PATH_SUFFIXES include)
find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR} ENV CUDNN_ROOT PATH_SUFFIXES lib lib/x64)

if(NOT CUDAToolkit_FOUND OR NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY)
  if(TOKIN_CUDA STREQUAL AUTO)
    message(STATUS "CUDA 12 or later with cuDNN 9 was not found: Tokin will use the CPU")
    return()
  endif()
  message(FATAL_ERROR "TOKIN_CUDA is on, but CUDA 12 or later with cuDNN 9 was not found")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # Turing, Ampere with Ada, Hopper; the driver compiles the last one's PTX for later GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)

# A shared library that the program loads on demand, so that it starts at once and also without NVIDIA's libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(tokin_cuda SHARED ${sources})
set_target_properties(tokin_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_compile_options(tokin_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_include_directories(tokin_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(tokin_cuda PRIVATE tokin_nn spdlog::spdlog CUDA::cudart_static CUDA::cublas CUDA::cublasLt
                      ${CUDNN_LIBRARY})

add_subdirectory(tower)
