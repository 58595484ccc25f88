# Compiles the GPU kernels into kernel_images.inc, in the folder `generated`. Without a compiler that file is empty.
set(TOKIN_GPU_ARCHITECTURES 75 80 86 89 90 100 120 CACHE STRING "Compute capabilities to make machine code for")

set(fragments "")
set(has_gpu_kernels OFF)
if(TOKIN_CUDA)
  if(SKBUILD)
    # pip brings one whose code runs on more drivers than an installed toolkit's may.
    find_file(TOKIN_NVRTC libnvrtc.so.12 PATH_SUFFIXES nvidia/cuda_nvrtc/lib)
  endif()
  find_file(TOKIN_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS ENV CUDAToolkit_ROOT ENV CUDA_PATH
            PATHS /usr/local/cuda /opt/cuda /usr PATH_SUFFIXES lib64 lib/x86_64-linux-gnu lib NO_CMAKE_FIND_ROOT_PATH
            DOC "NVIDIA's run-time compiler, for this machine")
  find_package(Python3 3.9 QUIET)
  set(compile ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/compile_kernel.py --nvrtc ${TOKIN_NVRTC})
  if(TOKIN_NVRTC AND Python3_FOUND)
    # With no architecture it only loads the compiler.
    execute_process(COMMAND ${compile} --kernel tower/mma --variant Int8 --channels 128 --out ${generated}/trial.inc
                    RESULT_VARIABLE status ERROR_VARIABLE obstacle)
  else()
    set(status 1)
    set(obstacle "they need Python 3 and the NVRTC of CUDA 12 or later (TOKIN_NVRTC)")
  endif()

  file(GLOB_RECURSE tower_sources CONFIGURE_DEPENDS backends/tower/*.cu backends/tower/*.cuh backends/tower/layout.h)
  list(APPEND tower_sources backends/tower/shape.h backends/tower/arguments.h format.h)
  set(cudnn_sources backends/cudnn/kernel.cu backends/cudnn/steps.h activation.h)
  # `kernel` is a folder in backends.
  function(add_kernel kernel variant widths)
    cmake_path(GET kernel FILENAME name)
    string(REGEX MATCH "^[a-z]+" backend ${kernel})
    set(sources ${${backend}_sources} backends/cuda/compile_kernel.py backends/cuda/label_key.cuh request.h)
    foreach(channels ${widths})
      set(fragment ${generated}/${name}_${variant}_${channels}.inc)
      add_custom_command(OUTPUT ${fragment} DEPENDS ${sources} ${TOKIN_NVRTC} VERBATIM
                         COMMAND ${compile} --kernel ${kernel} --variant ${variant} --channels ${channels} ${ARGN}
                                 --out ${fragment})
      list(APPEND fragments ${fragment})
    endforeach()
    set(fragments ${fragments} PARENT_SCOPE)
  endfunction()

  if(status EQUAL 0)
    set(has_gpu_kernels ON)
    set(resnet_widths 128 192 224 256)
    # The driver compiles Ampere's PTX for cards that have no machine code here, and Turing's for tests.
    # Ampere's machine code also runs on 8.6 and 8.9, and the attention kernel is slow to compile.
    set(attention_architectures ${TOKIN_GPU_ARCHITECTURES})
    if(80 IN_LIST attention_architectures)
      list(REMOVE_ITEM attention_architectures 86 89)
    endif()
    foreach(variant Fp32Sums Fp16Sums Int8)
      add_kernel(tower/mma ${variant} "${resnet_widths}" --architectures ${TOKIN_GPU_ARCHITECTURES} --ptx 75 80)
      add_kernel(tower/attention ${variant} "192;256" --architectures ${attention_architectures} --ptx 75 80)
    endforeach()
    add_kernel(tower/mma CudaCores "${resnet_widths}" --architectures 75 --ptx 75)
    add_kernel(tower/attention CudaCores "192;256" --architectures 75 --ptx 75)
    add_kernel(tower/hopper Fp16 "${resnet_widths}" --architectures 90a)
    add_kernel(tower/hopper Fp8 "${resnet_widths}" --architectures 90a)
    foreach(variant Half Float)
      add_kernel(cudnn ${variant} 0 --architectures ${TOKIN_GPU_ARCHITECTURES} --ptx 80)
    endforeach()
  elseif(TOKIN_CUDA STREQUAL AUTO)
    message(STATUS "Building without the GPU kernels: ${obstacle}")
  else()
    message(FATAL_ERROR "TOKIN_CUDA is on, but the GPU kernels cannot be built: ${obstacle}")
  endif()
endif()

list(TRANSFORM fragments REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT ${generated}/kernel_images.inc CONTENT "@includes@" @ONLY)
target_sources(tokin_nn PRIVATE ${fragments})
set_source_files_properties(backends/cuda/kernel_images.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
