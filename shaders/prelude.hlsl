// Makes the skinning files valid HLSL, for Direct3D, Unity and Unreal. Include it before them.
// Those files use only vectors, and no matrix type or one-number constructor, which is where the languages differ.
// Their textures are declared in GLSL, so for quat-exact.glsl and morph.glsl define the macros that replace them.
#ifndef QS_HLSL
#define QS_HLSL
#define vec2 float2
#define vec3 float3
#define vec4 float4
#define ivec3 int3
#define ivec4 int4
#define uvec2 uint2
#define uvec4 uint4
#define uintBitsToFloat asfloat
#endif
