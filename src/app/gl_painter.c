#include "app/gl_painter.h"

#include <math.h>

#include "app/atlas.h"
#include "app/gl.h"
#include "base/assets.h"
#include "base/text.h"

enum shader { SHADER_FLAT, SHADER_GLYPH, SHADER_CELLS, SHADER_COUNT };
enum { LARGE_AREA_PX = 4096, LEAST_TEXTURE_PX = 4096 };

struct vertex {
    struct point position, place;
    uint32_t colour;
};

/* Neighbouring triangles that one call can draw. */
struct batch {
    enum shader shader;
    bool blended;
    struct box clip;
    size_t first, count;
};

struct gl_painter {
    SDL_GLContext context;
    struct gl gl;
    GLuint programs[SHADER_COUNT], glyph_texture, cell_texture;
    GLint largest_texture_px;
    int cell_width, cell_rows; /* of the texture */
    struct atlas *atlas;
    VEC(struct vertex) vertices;
    VEC(struct batch) batches;
    struct box clip;
};

static bool set_up(struct gl_painter *painter, struct error *error) {
    const char *fragments[SHADER_COUNT] = {asset_flat_frag, asset_glyph_frag, asset_cells_frag};
    const struct gl *gl = &painter->gl;
    if (!gl_load(&painter->gl, error)) return false;
    /* The standard promises only 1024, and the texture of columns is as wide as the chart. */
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &painter->largest_texture_px);
    if (painter->largest_texture_px < LEAST_TEXTURE_PX)
        return FAIL(error, "its textures are limited to %d pixels", painter->largest_texture_px);
    for (size_t i = 0; i < SHADER_COUNT; i++)
        if (!(painter->programs[i] = gl_program(gl, asset_quad_vert, fragments[i], error))) return false;
    GLuint array, buffer;
    gl->GenVertexArrays(1, &array);
    gl->BindVertexArray(array);
    gl->GenBuffers(1, &buffer);
    gl->BindBuffer(GL_ARRAY_BUFFER, buffer);
    const size_t offsets[] = {offsetof(struct vertex, position), offsetof(struct vertex, place),
                              offsetof(struct vertex, colour)};
    for (GLuint i = 0; i < COUNT_OF(offsets); i++) {
        gl->EnableVertexAttribArray(i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer */
        const void *offset = (const void *)offsets[i];
        gl->VertexAttribPointer(i, i < 2 ? 2 : 4, i < 2 ? GL_FLOAT : GL_UNSIGNED_BYTE, i == 2,
                                sizeof(struct vertex), offset);
    }
    painter->glyph_texture = gl_texture(gl, GL_LINEAR);
    painter->cell_texture = gl_texture(gl, GL_NEAREST);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE); /* the window stays opaque */
    return (painter->atlas = atlas_create(error));
}

struct gl_painter *gl_painter_create(SDL_Window *window, struct error *error) {
    struct gl_painter *painter = calloc(1, sizeof *painter);
    if (painter) painter->context = SDL_GL_CreateContext(window);
    if (!painter || !painter->context)
        error_set(error, "%s", painter ? SDL_GetError() : "out of memory");
    else if (set_up(painter, error))
        return painter;
    gl_painter_free(painter);
    return NULL;
}

void gl_painter_free(struct gl_painter *painter) {
    if (!painter) return;
    atlas_free(painter->atlas);
    if (painter->context) SDL_GL_DeleteContext(painter->context); /* which frees all that is on the GPU */
    vec_free(&painter->vertices);
    vec_free(&painter->batches);
    free(painter);
}

static float advance(void *context, enum font font, int size_px, uint32_t character) {
    return (float)atlas_glyph(context, font, size_px, character, false)->advance;
}

struct measurer gl_painter_measurer(struct gl_painter *painter) {
    return (struct measurer){advance, painter->atlas};
}

static bool same_state(struct batch a, struct batch b) {
    return a.shader == b.shader && a.blended == b.blended && !memcmp(&a.clip, &b.clip, sizeof a.clip);
}

static void add_vertices(struct gl_painter *painter, enum shader shader, const struct vertex *vertices,
                         size_t count) {
    struct batch batch = {shader,
                          shader == SHADER_GLYPH || (shader == SHADER_FLAT && vertices->colour >> 24 != 0xFF),
                          painter->clip, painter->vertices.count, 0};
    bool continues = painter->batches.count && same_state(vec_last(&painter->batches), batch);
    if ((continues || vec_push(&painter->batches, batch)) && vec_append(&painter->vertices, vertices, count))
        vec_last(&painter->batches).count += count;
}

/* The corners go round the quad; `from` is the place at the first and `to` that at the third. */
static void add_quad(struct gl_painter *painter, enum shader shader, const struct point corners[4],
                     struct point from, struct point to, uint32_t colour) {
    struct vertex a = {corners[0], from, colour}, b = {corners[1], {to.x, from.y}, colour},
                  c = {corners[2], to, colour}, d = {corners[3], {from.x, to.y}, colour};
    add_vertices(painter, shader, (struct vertex[]){a, b, c, a, c, d}, 6);
}

static void add_box(struct gl_painter *painter, enum shader shader, struct box box, struct point from,
                    struct point to, uint32_t colour) {
    float left = (float)box.x, top = (float)box.y, right = (float)box_right(box),
          bottom = (float)box_bottom(box);
    if (box.width > 0 && box.height > 0)
        add_quad(painter, shader, (struct point[]){{left, top}, {right, top}, {right, bottom}, {left, bottom}},
                 from, to, colour);
}

static struct point in_atlas(float x, float y) {
    return (struct point){x / ATLAS_PX, y / ATLAS_PX};
}

/* Two quads, each fading from the patch's last full texel to the empty one beside it, give smooth edges. */
static void add_line(struct gl_painter *painter, const struct draw_command *line, float width_px) {
    struct point a = line->points[0], b = line->points[1];
    float reach = width_px / fmaxf(hypotf(b.x - a.x, b.y - a.y), 0.01F);
    for (int side = -1; side <= 1; side += 2) {
        struct point out = {(a.y - b.y) * reach * (float)side, (b.x - a.x) * reach * (float)side};
        add_quad(painter, SHADER_GLYPH,
                 (struct point[]){a, b, {b.x + out.x, b.y + out.y}, {a.x + out.x, a.y + out.y}},
                 in_atlas(1, ATLAS_PATCH_PX - 0.5F), in_atlas(1, ATLAS_PATCH_PX + 0.5F), line->colour);
    }
}

static void add_text(struct gl_painter *painter, const struct draw_list *list,
                     const struct draw_command *command) {
    int pen = command->box.x;
    for (const char *text = list->strings.at + command->offset; *text;) {
        const struct glyph *glyph =
            atlas_glyph(painter->atlas, command->font, list->font_px[command->font], text_next(&text), true);
        struct box from = glyph->box;
        add_box(painter, SHADER_GLYPH,
                (struct box){pen + glyph->left, command->box.y + glyph->top, from.width, from.height},
                in_atlas((float)from.x, (float)from.y),
                in_atlas((float)box_right(from), (float)box_bottom(from)), command->colour);
        pen += glyph->advance;
    }
}

static void add_command(struct gl_painter *painter, const struct draw_list *list,
                        const struct draw_command *command) {
    struct box box = command->box;
    struct point solid = in_atlas(1, 1);
    const struct point *points = command->points;
    uint32_t colour = command->colour;
    switch (command->op) {
    case DRAW_RECT:
        add_box(painter, box.width * box.height > LARGE_AREA_PX ? SHADER_FLAT : SHADER_GLYPH, box, solid, solid,
                colour);
        break;
    case DRAW_LINE: add_line(painter, command, list->scale); break;
    case DRAW_TRIANGLE:
        add_vertices(painter, SHADER_GLYPH,
                     (struct vertex[]){
                         {points[0], solid, colour}, {points[1], solid, colour}, {points[2], solid, colour}},
                     3);
        break;
    case DRAW_TEXT: add_text(painter, list, command); break;
    case DRAW_CELLS:
        add_box(painter, SHADER_CELLS, box, (struct point){0, (float)box.height},
                (struct point){(float)box.width, 0}, (uint32_t)command->offset);
        break;
    case DRAW_CLIP: painter->clip = box; break;
    }
}

static void upload(struct gl_painter *painter, const struct draw_list *list) {
    const struct gl *gl = &painter->gl;
    if (painter->atlas->changed) {
        gl->BindTexture(GL_TEXTURE_2D, painter->glyph_texture);
        gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_PX, ATLAS_PX, 0, GL_RED, GL_UNSIGNED_BYTE,
                       painter->atlas->pixels);
        painter->atlas->changed = false;
    }
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(painter->vertices.count * sizeof(struct vertex)),
                   painter->vertices.at, GL_STREAM_DRAW);
    if (!list->texels.count) return;
    int width = min_int(list->texel_width, painter->largest_texture_px),
        rows = min_int((int)(list->texels.count / (size_t)list->texel_width), painter->largest_texture_px);
    gl->BindTexture(GL_TEXTURE_2D, painter->cell_texture);
    if (width != painter->cell_width || rows > painter->cell_rows)
        gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, painter->cell_width = width, painter->cell_rows = rows, 0,
                       GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, NULL);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, list->texel_width);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, rows, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                      list->texels.at);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void gl_painter_paint(struct gl_painter *painter, const struct draw_list *list) {
    const struct gl *gl = &painter->gl;
    if (painter->atlas->full) atlas_clear(painter->atlas);
    painter->vertices.count = painter->batches.count = 0;
    painter->clip = (struct box){0, 0, list->width, list->height};
    vec_each (command, &list->commands)
        add_command(painter, list, command);
    upload(painter, list);

    gl->Viewport(0, 0, list->width, list->height);
    gl->Disable(GL_SCISSOR_TEST);
    gl->ClearColor((float)(list->background >> 16 & 0xFF) / 255, (float)(list->background >> 8 & 0xFF) / 255,
                   (float)(list->background & 0xFF) / 255, 1);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    gl->Enable(GL_SCISSOR_TEST);
    for (size_t i = 0; i < SHADER_COUNT; i++) {
        gl->UseProgram(painter->programs[i]);
        gl->Uniform2f(gl->GetUniformLocation(painter->programs[i], "window_size"), (float)list->width,
                      (float)list->height);
    }
    vec_each (batch, &painter->batches) {
        gl->UseProgram(painter->programs[batch->shader]);
        gl->BindTexture(GL_TEXTURE_2D,
                        batch->shader == SHADER_CELLS ? painter->cell_texture : painter->glyph_texture);
        (batch->blended ? gl->Enable : gl->Disable)(GL_BLEND);
        gl->Scissor(batch->clip.x, list->height - box_bottom(batch->clip), batch->clip.width,
                    batch->clip.height);
        gl->DrawArrays(GL_TRIANGLES, (GLint)batch->first, (GLsizei)batch->count);
    }
}
