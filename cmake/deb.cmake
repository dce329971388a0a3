# The .deb of `./dev package`. It uses the system's libraries, so it suits one Debian release.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The discern authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "small judgments for coding agents")
set(CPACK_PACKAGE_DESCRIPTION "Cuts search results to the passages that answer, screens them for
prompt injection, masks secrets, vets commands and finds code.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl is opened on first use, so the scan for libraries misses it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libcurl4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS poppler-utils)
include(CPack)
