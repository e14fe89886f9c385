// Hides the macros of <windows.h> that would break nnpool and xsimd, until restore_macros.hpp brings them back.
// Pairs of the two may nest, so neither has an include guard.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small
