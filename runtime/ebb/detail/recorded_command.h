/* `ebb compile --whole-program` puts this before each C or C++ source. It keeps the command in the object, in a section
   that the linker drops. */
#pragma GCC system_header

#if defined(EBB_COMMAND) && defined(__cplusplus)
__asm__(".pushsection .ebb.command,\"e\"\n.ascii \"c++ " EBB_COMMAND "\"\n.popsection");
#elif defined(EBB_COMMAND)
__asm__(".pushsection .ebb.command,\"e\"\n.ascii \"c " EBB_COMMAND "\"\n.popsection");
#endif
