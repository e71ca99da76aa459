#version 330 core
// Large rectangles, which a software rasteriser fills much faster without a texture.

flat in vec4 colour;
out vec4 pixel;

void main() {
    pixel = colour;
}
