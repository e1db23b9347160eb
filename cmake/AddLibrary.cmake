option(PARCC_WERROR "Treat warnings as errors" OFF)
set(PARCC_SANITIZE "" CACHE STRING "Sanitizers for the compiler itself, as -fsanitize= takes them")

function(parcc_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${PARCC_WERROR}>:-Werror>)
endfunction()

# Builds the sources in and below the current folder as parcc<NAME>. USES lists the libraries that
# it may include; PRECOMPILE the costly headers that most of its files need.
function(parcc_add_library name)
  cmake_parse_arguments(arg "" "" "USES;PRECOMPILE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(parcc${name} STATIC ${sources})
  target_include_directories(parcc${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(parcc${name} PUBLIC ${arg_USES})
  parcc_set_warnings(parcc${name})
  if(PARCC_SANITIZE)
    target_compile_options(parcc${name} PUBLIC -fsanitize=${PARCC_SANITIZE} -fno-sanitize=vptr
                                               -fno-sanitize-recover=all)
    target_link_options(parcc${name} PUBLIC -fsanitize=${PARCC_SANITIZE})
  endif()
  if(arg_PRECOMPILE)
    target_precompile_headers(parcc${name} PRIVATE ${arg_PRECOMPILE})
  endif()
endfunction()
