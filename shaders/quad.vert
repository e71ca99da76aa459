#version 330 core
// Every shape is triangles in window pixels, with y running down.

uniform vec2 window_size;

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 coordinates; // what they mean is up to the fragment shader
layout(location = 2) in vec4 colour_bgra;

out vec2 place;
flat out vec4 colour;

void main() {
    gl_Position = vec4(position / window_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
    place = coordinates;
    colour = colour_bgra.bgra;
}
