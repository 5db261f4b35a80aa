// What every stage of the benchmark's programs starts with. The constants are those of device/device.h.
// Global names have a prefix, since they share their scope with a user's file.
#ifdef VULKAN
layout(push_constant) uniform bench_constants {
#define BENCH_CONSTANT
#define BENCH_AT(place) layout(location = place)
#else
#define BENCH_CONSTANT uniform
#define BENCH_AT(place)
#endif
BENCH_CONSTANT mat4 bench_view;   // it leads to the first cell of the crowd's grid
BENCH_CONSTANT vec4 bench_grid;   // the columns, their inverse, a cell's size, and a 0 that no compiler can know
BENCH_CONSTANT vec4 bench_light;  // the direction to the light, and one over the copies of each character
BENCH_CONSTANT uvec4 bench_range; // the first vertex, how many, where they are written, and the step to the next instance
BENCH_CONSTANT vec2 bench_first;  // the draw's first character, and that character's cell
#ifdef VULKAN
};
#endif

int bench_first_joint;
#define QS_FIRST_JOINT bench_first_joint

// Where a crowd shares one store, each instance finds its own palette in it. Otherwise its palette is bound for it.
int bench_palette_of(int instance)
{
#if BENCH_SHARED
    return BENCH_JOINTS * (int(bench_first.x) + int((float(instance) + 0.5) * bench_light.w));
#else
    return 0;
#endif
}
