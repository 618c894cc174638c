# Lays out the headers as users see them, under <build>/include: runtime/ebb is ebb/, and derivatives/ is
# ebb/derivatives/. They are links, so an edit needs no build.
set(EBB_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(GLOB entries CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/ebb/*")
file(REMOVE_RECURSE "${EBB_INCLUDE_DIR}")
file(MAKE_DIRECTORY "${EBB_INCLUDE_DIR}/ebb")
foreach(entry IN LISTS entries ITEMS "${PROJECT_SOURCE_DIR}/derivatives")
  cmake_path(GET entry FILENAME name)
  cmake_path(RELATIVE_PATH entry BASE_DIRECTORY "${EBB_INCLUDE_DIR}/ebb" OUTPUT_VARIABLE target)
  file(CREATE_LINK "${target}" "${EBB_INCLUDE_DIR}/ebb/${name}" SYMBOLIC)
endforeach()

add_library(ebb_headers INTERFACE)
target_include_directories(ebb_headers INTERFACE "${EBB_INCLUDE_DIR}")
target_compile_features(ebb_headers INTERFACE cxx_std_17)
