// A fan of 16 corners round the ball's outline, with a pixel to spare for smoothing it.
uniform vec4 place; // the centre, and the radius along x and y, in clip space
uniform float pixel; // in radii

out vec2 disc; // the outline is the unit circle

void main()
{
    float angle = float(gl_VertexID) * 0.39269908;
    disc = vec2(cos(angle), sin(angle)) * (1.0 + pixel) * 1.02;
    gl_Position = vec4(place.xy + disc * place.zw, 0.0, 1.0);
}
