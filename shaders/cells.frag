#version 330 core
// Expands one row of texels into a strip of columns. A texel has the colour of the kind with most time in
// its column, and as its alpha the column's height in pixels: the share of the time that is covered.

uniform sampler2D image;

in vec2 place;       // the column, and the distance from the strip's bottom edge, in pixels
flat in vec4 colour; // the row of texels, as blue + 256 × green
out vec4 pixel;

void main() {
    int row = int(colour.b * 255.0 + colour.g * 65280.0 + 0.5);
    vec4 cell = texelFetch(image, ivec2(place.x, row), 0);
    if (place.y > cell.a * 255.0) discard;
    pixel = vec4(cell.rgb, 1.0);
}
