# Sets EBB_CLANG, EBB_CLANG_MAJOR, EBB_CLANG_RESOURCE_DIR and EBB_LLVM_PREFIX for the Clang that Ebb is to be built on.
# Where the compiler is a Clang that Ebb supports, that one comes first, so that it can load the plugin.
set(versions 22 19)
string(REGEX MATCH "^[0-9]+" compiler_version "${CMAKE_CXX_COMPILER_VERSION}")
if(EBB_CLANG_VERSION)
  if(NOT EBB_CLANG_VERSION IN_LIST versions)
    message(FATAL_ERROR "EBB_CLANG_VERSION is ${EBB_CLANG_VERSION}, but Ebb builds on Clang 22 or 19.")
  endif()
  set(versions ${EBB_CLANG_VERSION})
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND compiler_version IN_LIST versions)
  list(PREPEND versions ${compiler_version})
endif()

foreach(major IN LISTS versions)
  unset(EBB_LLVM_PREFIX)
  find_path(EBB_LLVM_PREFIX "lib/clang/${major}/include/stddef.h" NO_CACHE NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH PATHS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH "/usr/lib/llvm-${major}"
    "/usr/lib64/llvm${major}" /usr/local /usr)
  if(EBB_LLVM_PREFIX AND EXISTS "${EBB_LLVM_PREFIX}/include/clang/Sema/Sema.h")
    set(EBB_CLANG_MAJOR ${major})
    set(EBB_CLANG "${EBB_LLVM_PREFIX}/bin/clang++")
    set(EBB_CLANG_RESOURCE_DIR "${EBB_LLVM_PREFIX}/lib/clang/${major}")
    return()
  endif()
endforeach()

list(GET versions 0 wanted)
message(FATAL_ERROR "Ebb needs Clang ${wanted} with its libraries and headers. On Debian, install clang-${wanted}, "
  "llvm-${wanted}-dev, libclang-${wanted}-dev and libclang-cpp${wanted}-dev. Elsewhere, add its prefix to CMAKE_PREFIX_PATH.")
