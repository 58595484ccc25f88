# The back end loads ONNX Runtime's library at run time, so the build needs only its C header: the system's, or else
# that of conda-forge's package, which serves every system. Without a header, left_out.cpp replaces the back end.

# The headers of 1.20 and before do not compile with MinGW.
set(onnxruntime_package onnxruntime-cpp-1.24.2-hc421db2_0_cpu)
set(onnxruntime_sha256 b7bfb985994f2fd5efec3e513e07f4ee54b5b452db93f9e3c377fbffc4a1561c)
set(TOKIN_CONDA_FORGE https://conda.anaconda.org/conda-forge CACHE STRING "The address of conda-forge or of a mirror")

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

# Leaves the package's headers in `folder`, working in `scratch`. Sets `obstacle` if that fails.
function(download_onnxruntime_header scratch folder)
  set(url ${TOKIN_CONDA_FORGE}/linux-64/${onnxruntime_package}.conda)
  message(STATUS "Downloading ${url} for its header")
  # With EXPECTED_HASH, a failed download would stop CMake.
  file(DOWNLOAD ${url} ${scratch}/package.zip STATUS status INACTIVITY_TIMEOUT 20 TIMEOUT 300)
  list(POP_FRONT status has_failed)
  if(has_failed)
    set(obstacle "${url} could not be downloaded: ${status}" PARENT_SCOPE)
    return()
  endif()
  file(SHA256 ${scratch}/package.zip sha256)
  if(NOT sha256 STREQUAL onnxruntime_sha256)
    set(obstacle "${url} has the SHA-256 ${sha256}, not ${onnxruntime_sha256}" PARENT_SCOPE)
    return()
  endif()
  # A conda package is a zip file that holds a .tar.zst.
  file(ARCHIVE_EXTRACT INPUT ${scratch}/package.zip DESTINATION ${scratch})
  file(ARCHIVE_EXTRACT INPUT ${scratch}/pkg-${onnxruntime_package}.tar.zst DESTINATION ${scratch} PATTERNS *_c_api.h)
  # The folder appears whole or not at all. If another build has just made it, that copy serves.
  file(RENAME ${scratch}/include/onnxruntime/core/session ${folder} RESULT ignored)
endfunction()

# Sets `header` to the package's, or else sets `obstacle`. All builds of a checkout share one download, unless the
# checkout is read-only.
function(fetch_onnxruntime_header)
  foreach(parent ${PROJECT_SOURCE_DIR}/build-libraries ${PROJECT_BINARY_DIR})
    set(folder ${parent}/${onnxruntime_package})
    if(NOT EXISTS ${folder})
      string(RANDOM suffix)
      set(scratch ${folder}.${suffix})
      execute_process(COMMAND ${CMAKE_COMMAND} -E make_directory ${scratch} RESULT_VARIABLE is_read_only ERROR_QUIET)
      if(is_read_only)
        continue()
      endif()
      download_onnxruntime_header(${scratch} ${folder})
      file(REMOVE_RECURSE ${scratch})
    endif()
    break()
  endforeach()
  if(EXISTS ${folder}/onnxruntime_c_api.h)
    set(header ${folder}/onnxruntime_c_api.h PARENT_SCOPE)
  endif()
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

# Decides which of this folder's sources the target compiles.
function(use_onnxruntime_header target)
  set(header "")
  set(obstacle "")
  if(TOKIN_ONNXRUNTIME)
    find_onnxruntime_header()
    if(NOT header)
      fetch_onnxruntime_header()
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
