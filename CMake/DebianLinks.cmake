# Links the package into the two places where Debian's ParaView and Python look by themselves.
set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
file(MAKE_DIRECTORY "${usr}/bin/plugins" "${usr}/lib/python3/dist-packages")
file(CREATE_LINK "../../${CPACK_MONGEKIT_LIBDIR}/mongekit/MongeKit"
  "${usr}/bin/plugins/MongeKit" SYMBOLIC)
file(CREATE_LINK "../../../${CPACK_MONGEKIT_LIBDIR}/python/mongekit"
  "${usr}/lib/python3/dist-packages/mongekit" SYMBOLIC)
