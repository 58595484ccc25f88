# tokin_python_module(TARGET [source...])
# Builds an extension module for the Python that Python_EXECUTABLE names, by default python3. If nanobind or Python's
# headers are missing, the target prints a notice instead.
if(NOT CMAKE_CROSSCOMPILING AND NOT TOKIN_SANITIZE)
  set(Python_FIND_UNVERSIONED_NAMES FIRST)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(Python_FOUND)
  find_package(nanobind CONFIG QUIET HINTS ${Python_SITEARCH} ${PROJECT_SOURCE_DIR}/build-libraries/python)
endif()

function(tokin_python_module target)
  if(NOT nanobind_FOUND)
    add_custom_target(${target} VERBATIM COMMAND ${CMAKE_COMMAND} -E echo
                      "${target} is not built: it needs Python's headers and nanobind, which scripts/run installs")
    return()
  endif()
  nanobind_add_module(${target} NB_DOMAIN ${target} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
  target_compile_options(nanobind-static PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-w>)
  target_link_libraries(${target} PRIVATE tokin_mcts tokin_nn)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT Protobuf_DIR)
    # Debian's static Protobuf cannot be linked into a shared library. The shared Protobuf comes first on the linker's
    # command line, so nothing is taken from the static one.
    find_library(SHARED_PROTOBUF_LITE libprotobuf-lite.so REQUIRED)
    target_link_libraries(${target} PRIVATE ${SHARED_PROTOBUF_LITE})
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  endif()
endfunction()
