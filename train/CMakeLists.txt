# A plain C interface, which tokin_train loads with ctypes: one build serves every Python.
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
add_library(tokin_binding MODULE ${sources})
target_link_libraries(tokin_binding PRIVATE tokin_nn)
set_target_properties(tokin_binding PROPERTIES PREFIX "")
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT Protobuf_DIR)
  # Debian's static protobuf cannot go into a shared library. Named first, the shared one answers in its place.
  find_library(SHARED_PROTOBUF_LITE libprotobuf-lite.so REQUIRED)
  target_link_libraries(tokin_binding PRIVATE ${SHARED_PROTOBUF_LITE})
  target_link_options(tokin_binding PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS tokin_binding DESTINATION tokin_train COMPONENT binding EXCLUDE_FROM_ALL)
