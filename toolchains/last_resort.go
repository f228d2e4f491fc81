package toolchains

import (
	"strings"
)

// newBuiltinTraits came with gcc 14 and 15. libcu++ would use them once gcc's preprocessor owns to them.
const newBuiltinTraits = "ADD_LVALUE_REFERENCE ADD_POINTER ADD_RVALUE_REFERENCE ARRAY_RANK DECAY IS_ARRAY IS_CONST IS_FUNCTION " +
	"IS_MEMBER_FUNCTION_POINTER IS_MEMBER_OBJECT_POINTER IS_MEMBER_POINTER IS_OBJECT IS_POINTER IS_REFERENCE IS_VOLATILE " +
	"REMOVE_ALL_EXTENTS REMOVE_EXTENT REMOVE_POINTER"

// LastResortFlags returns the nvcc flags that make toolkit work with a gcc that
// is too new for it, or nil where no such flags are known.
func LastResortFlags(toolkit Toolkit, host Host) []string {
	if host.Family != GCC || host.Version.Major > 15 || toolkit.Version.Less(V(12, 4)) {
		return nil
	}
	// The C++ library must keep to what nvcc's front end knows.
	flags := []string{"-allow-unsupported-compiler", "-D_GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS"}
	if toolkit.Version.Less(V(12, 8)) {
		flags = append(flags, "-U__BFLT16_DIG__", "-D__type_pack_element=__nvshim_pack_element")
		for trait := range strings.FieldsSeq(newBuiltinTraits) {
			flags = append(flags, "-D_LIBCUDACXX_USE_"+trait+"_FALLBACK")
		}
	}
	if host.Version.Major == 15 {
		// With parameters, so that __has_builtin can still name them.
		flags = append(flags, "-D__builtin_operator_new(...)=::operator new(__VA_ARGS__)", "-D__builtin_operator_delete(...)=::operator delete(__VA_ARGS__)")
	}
	return flags
}
