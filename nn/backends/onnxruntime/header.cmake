# The back end loads ONNX Runtime's library at run time, so the build needs only its C header: the system's, or else
# that of conda-forge's package, which serves every system. Without a header, left_out.cpp replaces the back end.

# The headers of 1.20 and before do not compile with MinGW.
set(onnxruntime_package linux-64/onnxruntime-cpp-1.24.2-hc421db2_0_cpu)
set(onnxruntime_sha256 b7bfb985994f2fd5efec3e513e07f4ee54b5b452db93f9e3c377fbffc4a1561c)

# Sets `header` to the system's, if that is of version 1.14 or later.
function(find_onnxruntime_header)
  find_file(system_header onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session NO_CACHE)
  if(system_header)
    file(STRINGS ${system_header} definition REGEX "^#define ORT_API_VERSION ")
    if(definition MATCHES "([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 14)
      set(header ${system_header} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Decides which of this folder's sources the target compiles.
function(use_onnxruntime_header target)
  set(header "")
  set(obstacle "")
  if(TOKIN_ONNXRUNTIME)
    find_onnxruntime_header()
    if(NOT header)
      fetch_conda_headers(${onnxruntime_package} ${onnxruntime_sha256} include/onnxruntime/core/session *_c_api.h)
      if(headers)
        set(header ${headers}/onnxruntime_c_api.h)
      endif()
    endif()
    if(NOT header AND TOKIN_ONNXRUNTIME STREQUAL AUTO)
      message(WARNING "Building without the ONNX Runtime back end: its header is not installed, and ${obstacle}")
    elseif(NOT header)
      message(FATAL_ERROR "TOKIN_ONNXRUNTIME is on, but its header is not installed, and ${obstacle}")
    endif()
  endif()
  set(TOKIN_ONNXRUNTIME_HEADER "${header}" CACHE INTERNAL "The header in use, for the tests")

  set(unused ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/left_out.cpp)
  if(header)
    cmake_path(GET header PARENT_PATH folder)
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
    # If the header is deleted, the next build looks for it anew.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  else()
    file(GLOB unused ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cpp)
    list(FILTER unused EXCLUDE REGEX /left_out.cpp$)
  endif()
  set_source_files_properties(${unused} PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

use_onnxruntime_header(tokin_nn)
