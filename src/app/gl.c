#include "app/gl.h"

#include <SDL.h>

static bool look_up(void *function, const char *name, struct error *error) {
    void *address = SDL_GL_GetProcAddress(name);
    memcpy(function, &address, sizeof address);
    return address || FAIL(error, "%s is missing", name);
}

bool gl_load(struct gl *gl, struct error *error) {
#define GL_LOOK_UP(upper, name) look_up(&gl->name, "gl" #name, error) &&
    return GL_FUNCTIONS(GL_LOOK_UP) true;
}

GLuint gl_program(const struct gl *gl, const char *vertex_source, const char *fragment_source,
                  struct error *error) {
    GLuint program = gl->CreateProgram();
    const char *sources[] = {vertex_source, fragment_source};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        GLuint shader = gl->CreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        gl->ShaderSource(shader, 1, &sources[i], NULL);
        gl->CompileShader(shader);
        gl->AttachShader(program, shader);
    }
    GLint linked = 0;
    gl->LinkProgram(program);
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    char log[300] = "";
    gl->GetProgramInfoLog(program, sizeof log, NULL, log);
    error_set(error, "a shader does not link: %s", log);
    return 0;
}

GLuint gl_texture(const struct gl *gl, GLint filter) {
    GLuint texture;
    gl->GenTextures(1, &texture);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}
