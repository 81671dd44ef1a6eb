# Settings that every target of the project shares.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

if(TILECHECK_SANITIZE)
  add_compile_options(-fsanitize=${TILECHECK_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${TILECHECK_SANITIZE})
endif()

if(TILECHECK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  # Under CTest, RapidCheck draws the same values each time. A test program that is run by hand
  # draws new ones.
  set(TILECHECK_FIXED_SEED RC_PARAMS=seed=1)
endif()

function(tilecheck_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A fused multiply-add that the source did not ask for would change results.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wshadow -Werror=switch
                         -Wno-missing-field-initializers $<$<BOOL:${TILECHECK_WERROR}>:-Werror>)
  # Clang 19 blames the caller of std::stable_sort for what libstdc++ 12 uses inside it.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # Newer GCCs take a string that a Field points to for a part of that temporary, and see a bad free
  # in the destructor of a vector that was just filled.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE
                           "$<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference;-Wno-free-nonheap-object>")
  endif()
endfunction()

# Compiles each folder of a target as one unit, which takes a third of the time. So names that are
# local to a file must still be unique in its folder.
function(tilecheck_unify target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILECHECK_UNITY} UNITY_BUILD_MODE GROUP)
  # GCC takes an included source file for a header, and warns of its unnamed namespace; and
  # GCC 12 sees overlapping copies in std::string where there are none.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict>")
endfunction()

# Writes each file's stem and text as a C++ pair into `output`, for a source to include in an array.
function(tilecheck_embed output)
  set(pairs "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path STEM LAST_ONLY name)
    file(READ ${path} text)
    string(APPEND pairs "{\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@pairs@" @ONLY)
endfunction()

# Writes a source file whose from_every_file() joins the lists that <prefix>_NAME() returns for each
# file NAME.cpp, so that adding such a file is all that it takes to register what is in it.
function(tilecheck_collect output header namespace list prefix)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    string(APPEND declarations "${list} ${prefix}_${name}();\n")
    string(APPEND functions "${prefix}_${name}, ")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"
namespace @namespace@ {
@declarations@
@list@ from_every_file() {
  @list@ all;
  for (const auto function : {@functions@}) {
    for (const auto& one : function()) all.push_back(one);
  }
  return all;
}
}
]])
endfunction()

function(tilecheck_collect_ops output)
  tilecheck_collect(${output} reference/ops/definitions.h tilecheck::reference::ops Definitions define ${ARGN})
endfunction()

# Makes the static library tilecheck_<room>, known to users as tilecheck::<room>.
function(tilecheck_add_library room)
  add_library(tilecheck_${room} STATIC ${ARGN})
  add_library(tilecheck::${room} ALIAS tilecheck_${room})
  # A user's shared library can hold it. Nothing replaces its functions at load time, and saying so
  # lets the compiler go on inlining them.
  set_target_properties(tilecheck_${room} PROPERTIES EXPORT_NAME ${room} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(tilecheck_${room} PRIVATE -fno-semantic-interposition)
  tilecheck_configure(tilecheck_${room})
endfunction()

# Makes a GoogleTest program whose tests carry the CTest label <room>.
function(tilecheck_add_test room)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${room}_test ${arg_SOURCES})
  tilecheck_configure(${room}_test)
  # The work is done in the libraries, and test bodies compile several times faster unoptimised.
  target_compile_options(${room}_test PRIVATE -O0)
  target_compile_definitions(${room}_test PRIVATE TILECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${room}_test PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${room}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${room} ENVIRONMENT ${TILECHECK_FIXED_SEED})
endfunction()
