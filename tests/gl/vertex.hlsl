// A Direct3D vertex shader around one of the skinning files, whose name scripts/check-shaders.sh fills in.
#define real float // as in Unity's render pipelines
StructuredBuffer<float4> mesh_weights, deltas;
StructuredBuffer<uint> mesh_weight_joints;
#define QS_WEIGHT(index) mesh_weights[index]
#define QS_WEIGHT_JOINT(index) mesh_weight_joints[index]
#define QS_DELTA(index) deltas[index]
#include "prelude.hlsl"
#include "morph.glsl"
#include "TECHNIQUE_FILE"

#if QS_EXACT_FORM
#define WEIGHTS int(joints.x), int(joints.y)
#else
#define WEIGHTS int4(joints), weights
#endif

float4 main(float3 position : POSITION, inout float3 normal : NORMAL, inout float3 tangent : TANGENT,
            uint4 joints : BLENDINDICES, float4 weights : BLENDWEIGHT, uint2 morphs : TEXCOORD1) : SV_Position
{
#ifdef QS_TANGENTS
    qs_morph(position, normal, tangent, morphs);
    qs_skin(position, normal, tangent, WEIGHTS);
#else
    qs_morph(position, normal, morphs);
    qs_skin(position, normal, WEIGHTS);
#endif
    return float4(position, 1.0);
}
