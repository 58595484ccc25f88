# The back end loads cuDNN and cuBLAS at run time, so the build needs only their headers: those of an installed CUDA
# toolkit, or else conda-forge's. Without them, left_out.cpp replaces the back end.

# Sets `folders`, or else empties it and sets `obstacle`.
function(find_cudnn_headers)
  set(places HINTS ENV CUDNN_ROOT ENV CUDAToolkit_ROOT ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
  find_path(cudnn cudnn_graph.h ${places} NO_CACHE)
  find_path(cublas cublasLt.h ${places} NO_CACHE)
  set(folders ${cudnn} ${cublas})
  if(NOT cudnn OR NOT cublas)
    set(folders "")
    set(cuda targets/x86_64-linux/include)
    set(packages
        linux-64/libcudnn-dev-9.10.2.21-h58dd1b1_0 include *
        e9fef18b943a8181427734bc9fada8a594e3a8391fa2a8d59d980acfe1c2cf04
        linux-64/libcublas-dev-12.1.3.1-hd3aeb46_0 ${cuda} *
        6ec989f24e8763441ab43e1355d511a8b7519325f2d19dbf2be5db5c91bf3371
        # Those two include these.
        noarch/cuda-cudart-dev_linux-64-12.0.107-h59595ed_8 ${cuda} *
        df8e04d199cb2a74539284d615d7b0246b020eb00f015fe0111db8e861a3e1ae
        noarch/cuda-crt-dev_linux-64-12.2.140-ha770c72_1 ${cuda} *
        7da1032e657a924e3787389c4209e2ba2d6118dcb68e51078b645d25b89c3edf
        noarch/cuda-cccl_linux-64-12.0.90-ha770c72_1 ${cuda} nv/*
        cb5b659cf9dacb0fb814e2362570773fa49fc873893c9bfe80c986fe715d2a7d)
    while(packages)
      list(POP_FRONT packages package inner pattern sha256)
      fetch_conda_headers(${package} ${sha256} ${inner} ${pattern})
      if(NOT headers)
        set(folders "")
        break()
      endif()
      list(APPEND folders ${headers})
    endwhile()
  endif()
  set(folders "${folders}" PARENT_SCOPE)
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

function(add_cudnn_sources target)
  set(folders "")
  if(TOKIN_CUDA AND TOKIN_CUDNN AND (has_gpu_kernels OR NOT TOKIN_CUDNN STREQUAL AUTO))
    find_cudnn_headers()
    if(NOT folders AND TOKIN_CUDNN STREQUAL AUTO)
      message(WARNING "Building without the cuDNN back end: its headers are not installed, and ${obstacle}")
    elseif(NOT folders)
      message(FATAL_ERROR "TOKIN_CUDNN is on, but its headers are not installed, and ${obstacle}")
    endif()
  endif()
  set(TOKIN_CUDNN_HEADERS "${folders}" CACHE INTERNAL "The headers in use, for the tests")

  set(sources ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/backend.cpp ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/left_out.cpp)
  if(folders)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cpp)
    list(FILTER sources EXCLUDE REGEX /left_out.cpp$)
    target_include_directories(${target} SYSTEM PRIVATE ${folders})
  endif()
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP cudnn)
endfunction()

add_cudnn_sources(tokin_nn)
