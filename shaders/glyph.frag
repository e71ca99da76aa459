#version 330 core
// Text, lines and small shapes: the atlas says how much of each pixel they cover.

uniform sampler2D image;

in vec2 place;
flat in vec4 colour;
out vec4 pixel;

void main() {
    pixel = vec4(colour.rgb, colour.a * texture(image, place).r);
}
