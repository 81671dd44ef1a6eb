if(TILECHECK_SUITE)
  add_subdirectory(backends)
endif()
