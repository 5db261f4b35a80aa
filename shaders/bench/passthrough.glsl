// A control that skins nothing, so its time is what a stage costs by itself. Where it is no faster than a real
// technique, the stage is not limited by skinning.
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
{
}
