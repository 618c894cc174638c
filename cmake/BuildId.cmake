# A script. Writes to OUTPUT the compiler's flag for a build ID that is the hash of the file INPUT.
file(SHA1 "${INPUT}" hash)
file(WRITE "${OUTPUT}" "-Wl,--build-id=0x${hash}\n")
